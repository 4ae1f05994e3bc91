// The baseline for the stream: starts the agent, splits its output into lines, parses each, and prints how many.
import { spawn } from "node:child_process";

const agent = spawn("claude", { stdio: ["ignore", "pipe", "inherit"] });
let rest = "";
let events = 0;

agent.stdout.setEncoding("utf8").on("data", (chunk: string) => {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop()!;
  for (const line of lines) if (JSON.parse(line).type) events++;
});
agent.on("close", () => console.log(events));

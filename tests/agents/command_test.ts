import assert from "node:assert/strict";
import { commandAgent } from "../../lib/agents/command.ts";
import { launch, only, replay, run, texts } from "./replay.ts";

const agent = commandAgent("my-agent --fast");
const prompt = "Work.\r\nWhen finished, print:\r\n<ralph>COMPLETE</ralph>\r\n";
const echoed = prompt.trim().split("\n");

Deno.test("command: lines are shown as they come, and are its words at the end", () => {
  const { args, input } = launch(agent);
  assert.deepEqual([args, input], [["-c", "--", "my-agent --fast"], "Do the task."]);
  assert.deepEqual(replay(agent, run(["One.", "", "Two."])), [
    { type: "output", line: "One." },
    { type: "output", line: "" },
    { type: "output", line: "Two." },
    { type: "text", text: "One.\n\nTwo." },
    { type: "end" },
  ]);
});

Deno.test("command: an echo of the prompt is not its words", () => {
  assert.deepEqual(texts(replay(agent, run([...echoed, ...echoed]), { prompt })), []);
  assert.deepEqual(texts(replay(agent, run([...echoed, "Not yet."]), { prompt })), ["Not yet."]);
  assert.deepEqual(texts(replay(agent, run(["<ralph>COMPLETE</ralph>"]), { prompt })), ["<ralph>COMPLETE</ralph>"]);
  assert.deepEqual(texts(replay(agent, run(["hi", "hi", "this"]), { prompt: "hi" })), ["this"]);
});

Deno.test("command: of a long output the end is kept, and no echo survives the cut", () => {
  const long = `${"Instruction.\n".repeat(30_000)}<ralph>COMPLETE</ralph>`;
  const noise = Array(700).fill("x".repeat(1000));
  const lines = Array(5).fill([...noise, ...long.split("\n")]).flat();
  const [text] = texts(replay(agent, run([...lines, "Last."]), { prompt: long }));
  assert.ok(text.length < 3_000_000 && text.endsWith("Last."));
  assert.ok(!text.includes("COMPLETE"));
});

Deno.test("command: nothing that it prints is taken for a limit", () => {
  const limit = "429: You've hit your usage limit";
  assert.deepEqual(only(replay(agent, run([limit], 1, limit)), "failure"), []);
});

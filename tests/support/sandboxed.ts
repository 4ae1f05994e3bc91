import assert from "node:assert/strict";
import { taskText, type TestProject } from "./project.ts";
import { change, tick } from "./scripted_agent.ts";

/** Runs a night whose agent runs `command`, and returns the command's exit code and output. */
export async function runAsAgent(project: TestProject, command: string, flags: string[] = []) {
  project.commit({ "RALPH_TASK.md": taskText(undefined, "One") });
  project.claude([`(${command}) > "$AGENT/output" 2>&1 < /dev/null; echo $? > "$AGENT/code"`, change, tick()]);
  await project.ralph(0, ["--sandbox", ...flags]);
  return { code: Number(project.read(`${project.agentDir}/code`)), output: project.read(`${project.agentDir}/output`) };
}

export async function assertAgentCan(project: TestProject, command: string) {
  const { code, output } = await runAsAgent(project, command);
  assert.equal(code, 0, output);
  return output;
}

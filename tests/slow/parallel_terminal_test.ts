import assert from "node:assert/strict";
import { finishJob, jobAgent, marks } from "../support/jobs.ts";
import { scenario } from "../support/project.ts";
import { reach, waitFor } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";

scenario("ralph run offers parallel mode after a sequential trial, and the monitor shows each job", async (project) => {
  project.task("true", "apples", "pears");
  const held = (name: string) => [[reach(name), waitFor("go"), ...finishJob]];
  jobAgent(project, { "": [[]], apples: held("apples"), pears: held("pears") });
  const terminal = new Terminal(project);
  terminal.ralph("run", "--agent", "claude", "--model", "any", "-n", "5", "--branch", "fruit", "--no-pr");
  await terminal.shows(/How many agents at once/);
  terminal.press("BSpace");
  terminal.type("2");
  await terminal.shows(/One trial iteration first/);
  terminal.press("y");
  await terminal.shows(/Go on with the full loop/);
  assert.match(project.prompt(1), /^You are one of a series/);
  terminal.press("y");
  await project.reached("apples");
  await project.reached("pears");

  const monitor = new Terminal(project);
  monitor.ralph("monitor");
  await monitor.shows(/job1 .*apples[^]*job2 .*pears/);
  project.release("go");
  await terminal.shows(/Done: 2 box[^]*exit=0/);
  assert.equal(marks(project, "fruit"), "xx");
});

import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import {
  change,
  claim,
  commit,
  context,
  hang,
  receive,
  reportShell,
  reportWrite,
  tick,
} from "../support/scripted_agent.ts";

scenario("a warning, a rotation and a false claim lead to a checked finish", async (project) => {
  project.task(
    "grep -q fixed work.txt || { echo 'not fixed yet'; exit 1; }",
    "Write the parser",
    "Write the printer",
  );
  project.claude(
    [
      context(9_000),
      tick(),
      change,
      reportWrite("work.txt"),
      commit,
      context(71_000),
      receive,
      reportShell("make", 2, "boom"),
      context(81_000),
      hang,
    ],
    [tick(), commit, claim],
    ["echo fixed >> work.txt", commit],
  );
  const { lastLine } = await project.ralph(0);

  assert.match(lastLine, /^Done: 2 box/);
  assert.match(project.read(`${project.agentDir}/messages`), /context is nearly full/);
  assert.match(project.prompt(2), /Hand-over[^]*Write the parser[^]*work\.txt[^]*`make`: boom/);
  assert.match(project.prompt(3), /the check .* failed[^]*not fixed yet/);
  const { iterations, rotations, rejected_claims, verified } = await project.report();
  assert.deepEqual({ iterations, rotations, rejected_claims, verified }, {
    iterations: 3,
    rotations: 1,
    rejected_claims: 1,
    verified: true,
  });
});

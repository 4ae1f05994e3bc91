import assert from "node:assert/strict";
import { endOfWait } from "../../../lib/core/checks/follow_rules.ts";
import { latestChecks, type ReportedCheck } from "../../../lib/core/checks/pull_checks.ts";

const run = (conclusion: string, day: number, workflowName = "CI") => ({
  name: "test",
  conclusion,
  workflowName,
  startedAt: `2026-01-0${day}T00:00:00Z`,
});

Deno.test("only the last run of each check counts", () => {
  const rows: [ReportedCheck[], string[]][] = [
    [[run("SUCCESS", 2), run("CANCELLED", 1)], ["passed"]],
    [[run("", 1), run("FAILURE", 2)], ["pending"]],
    [[run("FAILURE", 1), run("SKIPPED", 2, "Docs")], ["failed", "passed"]],
    [[{ context: "ci/a", state: "error" }, { context: "ci/b", state: "EXPECTED" }], ["failed", "pending"]],
    [[run("ACTION_REQUIRED", 1)], ["halted"]],
  ];
  for (const [reported, outcomes] of rows) {
    assert.deepEqual(latestChecks(reported).map(({ outcome }) => outcome), outcomes);
  }
});

Deno.test("a pull request is done only when each check has passed", () => {
  const rows: [ReportedCheck[], boolean, RegExp][] = [
    [[run("SUCCESS", 1)], true, /pass/],
    [[run("FAILURE", 1)], false, /on main too/],
    [[], false, /within 10m/],
    [[run("", 1)], false, /within 1h/],
    [[run("CANCELLED", 1)], false, /Cancelled/],
  ];
  for (const [reported, isDone, words] of rows) {
    const end = endOfWait(latestChecks(reported), "main", 3_600_000);
    assert.equal(end.isDone, isDone);
    assert.match(end.detail, words);
  }
});

import assert from "node:assert/strict";
import "../../support/parser.ts";
import type { Trial } from "../../../lib/core/judge/candidate.ts";
import { findUntested } from "../../../lib/core/judge/untested.ts";

const SOURCE = "export function render() {\n  return 1;\n}\n";

/** Tests that leave no mark, as those do that run their code in a browser. */
async function coverageWith({ needsFunction }: { needsFunction: boolean }) {
  function trial({ files = [] }: Trial) {
    const isEmptied = files.some(({ probes = [] }) => probes.some(({ empties }) => empties));
    const passed = !(isEmptied && needsFunction);
    const marks = new Set<string>();
    return Promise.resolve({ command: "test", passed, exitCode: passed ? 0 : 1, output: "", ms: 1, marks });
  }
  const runner = {
    trial,
    check: () => Promise.resolve(undefined),
    paths: () => Promise.resolve([]),
    read: () => SOURCE,
  };
  const [coverage] = await findUntested([[{ path: "page.js", after: SOURCE }]], runner);
  return coverage;
}

Deno.test("a function that leaves no mark, and that the tests can do without, is untested", async () => {
  const { untested } = await coverageWith({ needsFunction: false });
  assert.deepEqual(untested, [{ file: "page.js", line: 1, name: "render" }]);
});

Deno.test("a function that leaves no mark is not called untested if the tests fail without it", async () => {
  const coverage = await coverageWith({ needsFunction: true });
  assert.deepEqual(coverage, { functions: 1, untested: [], unknown: "ralph cannot watch render" });
});

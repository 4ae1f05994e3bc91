import assert from "node:assert/strict";
import { importProblems } from "../../scripts/check_imports.ts";

for (
  const [path, source, problems] of [
    ["lib/engine/a.ts", 'import { a } from "../store/a.ts";', 0],
    ["lib/engine/a.ts", 'import type { A } from "../ui/a.ts";', 1],
    ["lib/plans/script/a.ts", 'await import("../../cli/a.ts");', 1],
    ["lib/agents/a.ts", 'export { a } from "../system/a.ts";', 1],
    ["lib/core/a.ts", 'import fs from "node:fs";', 1],
    ["lib/misc/a.ts", "", 1],
  ] as const
) {
  Deno.test(`${path} with \`${source}\` has ${problems} problems`, () =>
    assert.equal(importProblems(path, source).length, problems));
}

import assert from "node:assert/strict";
import { importCircles, importProblems } from "../../scripts/check_imports.ts";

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

Deno.test("a folder of the core or the engine imports only those before it", () => {
  assert.equal(importProblems("lib/engine/run/a.ts", 'import "../loop/b.ts"; import "../workspace/b.ts";').length, 1);
});

Deno.test("a circle is found, also through a type or a lazy import, and a diamond is none", () => {
  const circles = (c: string) =>
    importCircles(
      new Map(
        Object.entries({
          "a.ts": 'import "./b.ts"; import "./c.ts";',
          "b.ts": 'import type { C } from "./c.ts";',
          "c.ts": c,
        }),
      ),
    );
  assert.deepEqual(circles('await import("./a.ts");'), ["a.ts → b.ts → c.ts → a.ts"]);
  assert.deepEqual(circles(""), []);
});

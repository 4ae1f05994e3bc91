import assert from "node:assert/strict";
import { hasToolsName, isNamedLikeOutput, remedyFor } from "../../../lib/core/checks/ignored_roles.ts";

Deno.test("only a name that no person would choose shows that a tool made something", () => {
  const tools = ["node_modules", ".pytest_cache", "main.o", "app.tsbuildinfo", ".pnp.cjs"];
  const others = ["out", "build", "vendor", "deps", "llm_cache", "train.log", ".env", "dev.db", "conf.d"];
  assert.deepEqual([...tools, ...others].filter(hasToolsName), tools);
});

Deno.test("settings, data and secrets are not named like output", () => {
  const output = ["out/results.csv", "web/dist/a.js", "llm_cache/1", "train.log"];
  const others = ["data/rows.csv", "dev.db", "build/.env", "conf.d/site.conf", "outline.md"];
  assert.deepEqual([...output, ...others].filter((path) => isNamedLikeOutput(path)), output);
});

const OVERWRITTEN = { mayBeOutput: false, isGone: false, wasSwept: false, isChecksFile: false, byCheck: false };

for (
  const [facts, remedy] of [
    [{}, "keep"],
    [{ isGone: true }, "keep"],
    [{ isGone: true, wasSwept: true }, "put back"],
    [{ isChecksFile: true }, "set aside"],
    [{ isChecksFile: true, isGone: true }, "keep"],
    [{ isChecksFile: true, isGone: true, byCheck: true }, "set aside"],
    [{ mayBeOutput: true }, "set aside"],
    [{ mayBeOutput: true, isGone: true, wasSwept: true }, "mention"],
    [{ mayBeOutput: true, isGone: true, isChecksFile: true }, "set aside"],
  ] as const
) {
  Deno.test(`the remedy for ${JSON.stringify(facts)} is to ${remedy}`, () => {
    assert.equal(remedyFor({ ...OVERWRITTEN, ...facts }), remedy);
  });
}

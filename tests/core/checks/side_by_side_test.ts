import assert from "node:assert/strict";
import { looksLikeCollision, ranTogether } from "../../../lib/core/checks/side_by_side.ts";

Deno.test("two checks ran together if they shared most of the longer one's time", () => {
  const first = { start: 10, end: 20 };
  for (
    const [start, end, expected] of [
      [10, 20, true],
      [14, 24, true],
      [12, 19, true],
      [16, 26, false],
      [12, 14, false],
      [0, 100, false],
      [30, 40, false],
    ] as const
  ) {
    assert.equal(ranTogether(first, { start, end }), expected, `${start} to ${end}`);
    assert.equal(ranTogether({ start, end }, first), expected, `${start} to ${end}, the other way round`);
  }
});

Deno.test("a failure looks like a collision if something was taken, or if it hung", () => {
  for (
    const [output, expected] of [
      ["Error: listen EADDRINUSE :::3000", true],
      ["OSError: [Errno 98] Address already in use", true],
      ["Os { code: 98, kind: AddrInUse }", true],
      ["java.net.BindException", true],
      ["Bind for 0.0.0.0:5432 failed: port is already allocated", true],
      ["sqlite3.OperationalError: database is locked", true],
      ["AssertionError: expected 3 in users", false],
      ["not ok 1 - a blocked user cannot log in", false],
    ] as const
  ) assert.equal(looksLikeCollision({ output, exitCode: 1 }), expected, output);
  assert.ok(looksLikeCollision({ output: "", exitCode: null }));
});

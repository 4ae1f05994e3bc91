import assert from "node:assert/strict";
import { parseLooseJson } from "../../../lib/core/text/json_text.ts";

Deno.test("reads comments, trailing commas and no-break indentation", () => {
  const text = '// settings\n{\n\u00a0\u00a0"a": [1, 2,], /* why */\n  "url": "http://x/*y*/",\n}';
  assert.deepEqual(parseLooseJson(text), { value: { a: [1, 2], url: "http://x/*y*/" } });
});

const BROKEN: [string, string, number, RegExp][] = [
  ["an empty file", " \n", 1, /empty/],
  ["only a comment", "// nothing", 1, /value is missing/],
  ["a missing comma", '{\n"a": 1\n"b": 2}', 3, /comma.*"b"/],
  ["single quotes", "{\n'a': 1}", 2, /double quotes/],
  ["a Windows path", '{"a":\n"C:\\work"}', 2, /backslash/],
  ["a Markdown fence", "```json\n{}\n```", 1, /fence/],
  ["a cut-off file", '{"a": [1,\n', 2, /missing/],
  ["endless nesting", "[".repeat(200_000), 1, /not valid JSON/],
];

for (const [name, text, line, message] of BROKEN) {
  Deno.test(`names the line and the cause of ${name}`, () => {
    const result = parseLooseJson(text);
    assert.ok("problem" in result);
    assert.equal(result.problem.line, line);
    assert.match(result.problem.message, message);
  });
}

import assert from "node:assert/strict";
import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { maskPatch } from "../../lib/core/text/patch.ts";
import { Secrets } from "../../lib/core/text/secrets.ts";
import { readPatch, renderDiff } from "../../lib/ui/report/page/diff.ts";

const KEY_LINES = [
  "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj",
  "MzEfYyjiWA4R4M2bS1GB4t7NXp98C3SC6dVMvDuictGeurT8jNbvJZHtCSuYEvuN",
  "dGhlIGVuZA==",
];
const KEY = ["-----BEGIN PRIVATE KEY-----", ...KEY_LINES, "-----END PRIVATE KEY-----"];

const secrets = new Secrets({});
const masked = (patch: string) => maskPatch(patch, (lines) => secrets.maskLines(lines));

function patchOf(path: string, before: string, after: string, context = 3) {
  const body = createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, { context });
  return `diff --git a/${path} b/${path}\nindex 1..2 100644\n${body.slice(body.indexOf("--- "))}`;
}

const render = (patch: string, untested = []) =>
  renderDiff(readPatch(patch), { room: { rows: 1000, colouredRows: 1000 }, untested, seeAll: "" }).markup;

/** The code of each row of a diff, as a browser would show it. */
const rowsOf = (markup: string) =>
  markup.split(/<p class="(?!cut)[^>]*>/).slice(1).map((row) =>
    row.split("</div>")[0].replace(/<[^>]*>/g, "")
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
  );

Deno.test("any diff is rendered whole, masked or not, and its text stays text", () => {
  const awkward = [
    ...KEY,
    "",
    "-- a/x",
    "++ b/x",
    "@@ -1 +1 @@",
    "diff --git a/x b/x",
    "a\rdiff --git a/x b/x\r@@ -1 +1 @@",
    "\\ No newline at end of file",
    "crlf\r",
    "\x1b[31m\u202e\u2028",
    "</td><script>alert(1)</script>",
    "/* `${",
    "API_KEY=abc123def456",
  ];
  const line = fc.oneof(fc.constantFrom(...awkward), fc.constant(KEY.join("\n")), fc.string({ unit: "grapheme" }));
  const text = fc.array(line, { maxLength: 12 }).map((lines) => lines.join("\n"));
  const path = fc.constantFrom(
    "a.ts",
    "a.py",
    "a.md",
    "a.html",
    "tests/a.sh",
    "Makefile",
    "constructor",
    "my café.txt",
  );
  const patches = fc.array(fc.tuple(path, text, text).filter(([, a, b]) => a !== b), { minLength: 1, maxLength: 3 });
  const signsOf = (patch: string) => readPatch(patch).map(({ hunks }) => hunks.flat().map(({ sign }) => sign));
  const property = fc.property(patches, fc.boolean(), (files, isMasked) => {
    const whole = files.map(([path, before, after]) => patchOf(path, before, after)).join("");
    const patch = isMasked ? masked(whole) : whole;
    const markup = render(patch);
    assert.equal(readPatch(patch).length, files.length);
    assert.deepEqual(signsOf(patch), signsOf(whole));
    assert.deepEqual(
      rowsOf(markup).sort(),
      readPatch(patch).flatMap(({ hunks }) => hunks.flat().map(({ text }) => text)).sort(),
    );
    assert.doesNotMatch(markup, /<script/);
    if (isMasked) assert.doesNotMatch(markup, new RegExp(`${KEY_LINES[0]}|${KEY_LINES[1]}|abc123def456`));
  });
  fc.assert(property, { seed: 32, numRuns: 300 });
});

Deno.test("a key is masked though the hunk holds only its end", () => {
  const before = `${KEY.join("\n")}\n`;
  const patch = masked(patchOf("a.pem", before, `${before}more\n`));
  assert.deepEqual(rowsOf(render(patch)), ["[masked]", "[masked]", "-----END PRIVATE KEY-----", "more"]);
});

Deno.test("a change of line ends can be seen, and a file that has only Windows' looks plain", () => {
  assert.deepEqual(rowsOf(render(patchOf("a.txt", "one\n", "one\r\n"))), ["one", "one^M"]);
  assert.deepEqual(rowsOf(render(patchOf("a.txt", "one\r\n", "two\r\n"))), ["one", "two"]);
});

Deno.test("a change far along a line is shown and marked", () => {
  const start = "word ".repeat(200);
  assert.match(render(patchOf("a.txt", `${start}old\n`, `${start}new\n`)), /<mark>old<\/mark>[^]*<mark>new<\/mark>/);
});

Deno.test("code has syntax colours, and comes before its tests", () => {
  const markup = render(patchOf("a.test.ts", "", "check();\n") + patchOf("a.ts", "", "return 1;\n"));
  assert.match(markup, /Code<\/h4>[^]*<i class=k>return<\/i>[^]*Tests<\/h4>[^]*a\.test\.ts/);
});

Deno.test("an untested function is marked from its first line to its last, wherever it has moved since", () => {
  const code = "function used() {\n  return 1;\n}\nfunction missed() {\n  return 2;\n}\nused();\n";
  const markup = render(patchOf("a.js", "", code), [{ file: "a.js", line: 40, name: "missed" }]);
  const marked = markup.split(/(?=<p )/).filter((row) => /^<p class="\w+ untested"/.test(row));
  assert.deepEqual(rowsOf(marked.join("")), ["No test runs missed", "function missed() {", "  return 2;", "}"]);
});

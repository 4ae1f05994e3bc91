import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { decodeText, editText } from "../../../lib/core/text/text_file.ts";
import { ENCODINGS, LINE_ENDS } from "../../support/encodings.ts";

for (const [name, encode] of Object.entries(ENCODINGS)) {
  Deno.test(`decodes ${name}, with any line end`, () => {
    const text = "# Café\n\n- [ ] 5 €\n";
    for (const end of LINE_ENDS) assert.equal(decodeText(encode(text.replaceAll("\n", end))), text);
    assert.equal(decodeText(encode("")), "");
  });
}

Deno.test("decodes UTF-8 that was appended to a Windows-1252 file", () => {
  const bytes = Buffer.concat([ENCODINGS["Windows-1252"]("café\r\n"), Buffer.from("- [✓] naïve\n")]);
  assert.equal(decodeText(bytes), "café\n- [✓] naïve\n");
});

Deno.test("an edit changes no other byte of a file that mixes Windows-1252 and UTF-8", () => {
  const file = (first: string, second: string) =>
    Buffer.concat([
      Buffer.from("\ufeff"),
      ENCODINGS["Windows-1252"](`5 € [${first}] café\r\n`),
      Buffer.from(`naïve [${second}]\n`),
    ]);
  const edited = (line: number, column: number) =>
    Buffer.from(editText(file(" ", "✓"), { line, column, length: 1, text: "x" }));
  assert.deepEqual(edited(1, 5), file("x", "✓"));
  assert.deepEqual(edited(2, 7), file(" ", "x"));
});

Deno.test("decodes mostly Chinese UTF-16 without a BOM", () => {
  const text = "- [ ] 实现一个用户登录页面并添加单元测试\n".repeat(3);
  for (const name of ["UTF-16 LE", "UTF-16 BE"]) assert.equal(decodeText(ENCODINGS[name](text)), text);
});

Deno.test("a stray zero byte does not make a file UTF-16", () => {
  assert.equal(decodeText(Buffer.from("- [ ] a\0\n")), "- [ ] a\0\n");
});

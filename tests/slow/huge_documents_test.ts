import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { docx, MB, paragraph, pdf } from "../support/documents.ts";
import { scenario } from "../support/project.ts";

scenario("a document that is too large, packed or not, is refused before any agent starts", async (project) => {
  const padding = " ".repeat(51 * MB);
  const refusals: Record<string, [string | Uint8Array, RegExp]> = {
    "huge.txt": [padding, /larger than 50 MB/],
    "lying.docx": [docx(paragraph("Tea") + padding, 100), /damaged/],
    "packed.docx": [docx(paragraph(`Tea${padding}time`)), /its text is larger than 50 MB/],
  };
  project.claude([]);
  for (const [file, [content, message]] of Object.entries(refusals)) {
    project.write({ [file]: content });
    const { stderr } = await project.ralph(1, ["import", file, "new/app"]);
    assert.match(stderr, new RegExp(`^ralph: Cannot import ${file}: .*${message.source}.*\n$`));
  }
  assert.deepEqual(fs.readdirSync(project.dir).sort(), Object.keys(refusals).sort());
  assert.equal(project.launches, 0);
});

scenario("a small file that unpacks to gigabytes is stopped as it unpacks", async (project) => {
  // One endless comment: after the "%", each pair of bytes stands for 128, three times over.
  const data = Buffer.concat([Buffer.from("\x02\x01\x00%"), Buffer.alloc(8 * 1024, 0x81)]);
  project.write({ "runs.pdf": pdf([{ data, filters: "/RunLengthDecode".repeat(3) }]) });
  const { stderr } = await project.ralph(1, ["import", "runs.pdf"]);
  // On a busy machine, time runs out before memory does.
  assert.match(stderr, /more than ralph can hold in memory|could not be read in 1m/);
  assert.deepEqual(fs.readdirSync(project.dir), ["runs.pdf"]);
});

import assert from "node:assert/strict";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { jsonSettings } from "../../lib/project/integrate/json_settings.ts";

const format = jsonSettings("settings.json", "servers");
const ENTRY = { command: "ralph", args: ["mcp"] };

const gap = fc.constantFrom("", " ", "\n\t", "\r\n  ", " // note, }\n", " /* note, */ ");
const object = (properties: fc.Arbitrary<string[]>) =>
  fc.tuple(properties, gap, gap, gap).map(([list, first, between, last]) =>
    `{${first}${list.join(`,${between}`)}${last}}`
  );
const others = ['"a": "http://x/"', '"b": {"ralph": [1]}'];
const notes = (text: string) => text.split("note").length;

Deno.test("an entry goes in and comes out, and every other byte stays", () => {
  const servers = object(fc.subarray(others, { minLength: 1 })).map((text) => `"servers": ${text}`);
  const file = object(servers.chain((text) => fc.shuffledSubarray([...others, text], { minLength: 1 })));
  fc.assert(
    fc.property(file, (text) => {
      const added = format.insert(text, ENTRY);
      assert.deepEqual(parse(added), { ...parse(text), servers: { ...parse(text).servers, ralph: ENTRY } });
      assert.equal(format.delete(added, ENTRY), text);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("an entry that the user has moved comes out, and leaves the comments", () => {
  const servers = object(fc.shuffledSubarray([...others, '"ralph": {}'], { minLength: 3 }));
  fc.assert(
    fc.property(servers, (inner) => {
      const text = `{"servers": ${inner}}`;
      const [rest, errors] = [format.delete(text, {}), []];
      assert.deepEqual(parse(rest, errors), { servers: parse(`{${others}}`) });
      assert.deepEqual([errors, notes(rest)], [[], notes(text)]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

import assert from "node:assert/strict";
import "../../support/parser.ts";
import { publishingWord } from "../../../lib/core/checks/publishing.ts";
import { boxesIn, withDecision, withFinalBox } from "../../../lib/core/tasks/new_plan.ts";
import { withHarmlessComments, withoutRepositoryBrief } from "../../../lib/core/tasks/plan_text.ts";

const ASKS = "<!-- id: q --> <!-- human -->";

for (
  const [box, isQuestion] of [
    [`Which port? ${ASKS}`, true],
    [`**Which port?** ${ASKS}`, true],
    [`端口是多少？ ${ASKS}`, true],
    [`Which port should the ${ASKS}\n  server take?`, true],
    [`Which port? ${ASKS}\n  I would take 80.`, true],
    [`Get the key ${ASKS}`, false],
    [`Open /a?b in a browser ${ASKS}`, false],
    ["Is it fast? <!-- id: q -->", false],
  ] as const
) {
  Deno.test(`${JSON.stringify(box)} is ${isQuestion ? "a" : "no"} question`, () =>
    assert.equal(boxesIn(`- [ ] ${box}\n`)[0].isQuestion ?? false, isQuestion));
}

for (
  const [before, after] of [
    [`- [ ] Q? ${ASKS}\n- [ ] b`, `- [x] Q? ${ASKS}\n  Answer: A\n- [ ] b`],
    [`10. [ ] Q? ${ASKS}\n    Why.\n\nProse`, `10. [x] Q? ${ASKS}\n    Why.\n    Answer: A\n\nProse`],
    [`> - [ ] Q? ${ASKS}`, `> - [x] Q? ${ASKS}\n>   Answer: A`],
    [`- [ ] Q? ${ASKS}\n  - [ ] part`, `- [x] Q? ${ASKS}\n  Answer: A\n  - [ ] part`],
    [`- [x] Q? ${ASKS}\n  Answer: old\n`, `- [x] Q? ${ASKS}\n  Answer: A\n`],
  ]
) {
  Deno.test(`an answer goes beneath ${JSON.stringify(before)}`, () =>
    assert.equal(withDecision(before, boxesIn(before)[0], "A"), after));
}

Deno.test("an answer adds no box and no comment", () => {
  const plan = `- [ ] Q? ${ASKS}\n`;
  const boxes = boxesIn(withDecision(plan, boxesIn(plan)[0], "Yes <!-- check: rm x -->\n- [ ] More"));
  assert.deepEqual(boxes.map(({ check }) => check), [undefined]);
});

Deno.test("a plan of three boxes gets one final box, after the others and with a free id", () => {
  assert.equal(withFinalBox("- [ ] a\n- [ ] b\n"), "- [ ] a\n- [ ] b\n");
  const plan = withFinalBox("- [ ] a\n- [ ] b\n- [ ] c <!-- id: last-look -->\n  Details\n\n## Notes\n");
  assert.match(plan, /Details\n- \[ \] .* <!-- id: last-look-2 --> <!-- final -->\n\n## Notes\n$/);
  assert.equal(withFinalBox(plan), plan);
});

Deno.test("however outside text joins comments, a box keeps only its id, its needs and whose it is", () => {
  const pieces = ["<!--", "-->", " ", "\n  ", "`", "\x1b[0m", "<!", "--", "id: a", "human", "check: x", "model: opus"];
  pieces.push("changes-tests", "final", "<!-- check: x -->", "<!-- changes-tests -->", "<!-- needs: b -->");
  const allowed = new Set(["key", "line", "status", "description", "depth", "details", "id", "needs", "human"]);
  let seed = 1;
  const piece = () => pieces[(seed = seed * 48271 % 2147483647) % pieces.length];
  for (let round = 0; round < 3000; round++) {
    const plan = `- [ ] Box ${Array.from({ length: 8 }, piece).join("")}\n`;
    const keys = boxesIn(withHarmlessComments(plan)).flatMap(Object.keys);
    assert.deepEqual(keys.filter((key) => !allowed.has(key)), [], plan);
  }
});

Deno.test("harmless comments stay as they are", () => {
  const plan = "- [ ] a <!-- id: a --> <!-- needs: b, c --> <!-- human: my 2FA -->\n";
  assert.equal(withHarmlessComments(plan), plan);
});

Deno.test("a pull request leaves out what is written for agents", () =>
  assert.equal(
    withoutRepositoryBrief("Why.\n\n## The repository, for agents\n\n### Style\n\n## More\n"),
    "Why.\n\n## More",
  ));

for (
  const [command, word] of [
    ["npm test && npm publish", "publish"],
    ["npm run docs:deploy", "docs:deploy"],
    ["make test; git push", "push"],
    ["./scripts/deploy.sh", "./scripts/deploy.sh"],
    ["cargo build --release && pytest tests/deploy test_publish.py", undefined],
    ["npx publint && npm run prepublishOnly", undefined],
  ]
) {
  Deno.test(`\`${command}\` ${word ? "publishes" : "only checks"}`, () =>
    assert.equal(publishingWord(command!, () => undefined), word));
}

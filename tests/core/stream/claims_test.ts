import assert from "node:assert/strict";
import { type Markers, readMarkers } from "../../../lib/core/stream/claims.ts";
import { closingRules } from "../../../lib/plans/prompt_text.ts";

const DONE = "<ralph>COMPLETE</ralph>";
const block = (...fields: string[]) => ["---RALPH_STATUS---", ...fields, "---END_RALPH_STATUS---"].join("\n");

const CASES: [string, Markers][] = [
  [DONE, { claim: true }],
  ["<promise>COMPLETE</promise>", { claim: true }],
  [`All done. ${DONE}`, { claim: true }],
  [`I had to use a lock. ${DONE}\n\n`, { claim: true }],
  [`Summary\n\n${DONE}\n\nThanks!`, { claim: true }],
  [`**${DONE}**`, { claim: true }],
  [`Done.\r\n${DONE}\r\n`, { claim: true }],
  ["```\ncode\n```\n" + DONE, { claim: true }],
  [block("STATUS: COMPLETE"), { claim: true }],
  [block("STATUS: IN_PROGRESS", "EXIT_SIGNAL: true"), { claim: true }],
  [block("STATUS: COMPLETE", "EXIT_SIGNAL: false"), {}],
  [block("STATUS: IN_PROGRESS | COMPLETE | BLOCKED", "EXIT_SIGNAL: false | true"), {}],
  [`${block("EXIT_SIGNAL: true")}\nOn second thought:\n${block("EXIT_SIGNAL: false")}`, {}],
  ["---RALPH_STATUS---\nEXIT_SIGNAL: true", {}],
  [block("WORK_TYPE: TESTING"), { testOnly: true }],
  [block("STATUS: BLOCKED", "RECOMMENDATION: get a key"), { blocked: "get a key" }],
  ["<ralph>BLOCKED: no key</ralph>", { blocked: "no key" }],
  ["<ralph>GUTTER</ralph>", { gutter: true }],
  ["The task is complete. All done, nothing left to do!", {}],
  [`Later I must print \`${DONE}\`.`, {}],
  [`Later I must print ${DONE}`, {}],
  [`When the tests pass I'll output ${DONE}.`, {}],
  [`I cannot say ${DONE}`, {}],
  [`Twelve modules remain, so I am not emitting ${DONE}.`, {}],
  [`Work remains, so no ${DONE}.`, {}],
  [`It is too early for ${DONE}.`, {}],
  [`All 42 tests pass with no failures ${DONE}`, {}],
  [`Fixed the crash when the list is empty — ${DONE}`, {}],
  [`No test fails now. ${DONE}`, { claim: true }],
  [`Nothing is left, and no test fails: ${DONE}`, {}],
  ["This is steady progress, not <ralph>GUTTER</ralph>.", {}],
  ["I cannot fix this. <ralph>GUTTER</ralph>", { gutter: true }],
  ["One more failure and it is <ralph>GUTTER</ralph>", {}],
  ["I see no cause for <ralph>BLOCKED: no key</ralph>", {}],
  ["That failed. <ralph>BLOCKED: no key. Set `KEY`.</ralph>", { blocked: "no key. Set `KEY`." }],
  [`Two remain, so I am holding back ${DONE}`, {}],
  [`Two remain, so I am holding back \`${DONE}\``, {}],
  [`Two remain, so I am holding back **${DONE}**.`, {}],
  [`What I am holding back: ${DONE}`, {}],
  [`Two remain. ${DONE} would be a lie.`, {}],
  [`Two remain. ${DONE}? No.`, {}],
  [`I owe you a marker, e.g. ${DONE}`, {}],
  [`I am holding back... ${DONE}`, {}],
  [`Still to do:\n1. ${DONE}`, {}],
  [`It prints \`Done. ${DONE}. Bye\``, {}],
  [`**All done!** **${DONE}**`, { claim: true }],
  [`Released 1.2. ${DONE}`, { claim: true }],
  [`All done. ${DONE}\n\nThanks!`, { claim: true }],
  [`${DONE}. All tests pass.`, { claim: true }],
  [`## ${DONE}`, { claim: true }],
  [`全部完成。${DONE}`, { claim: true }],
  ["<ralph>BLOCKED: I need\n\n1. a key\n2. a host\n</ralph>", { blocked: "I need 1. a key 2. a host" }],
  [`I am not ready for ${DONE} yet`, {}],
  [`It ends with ${DONE}\nBut not yet.`, {}],
  [`The prompt says "${DONE}"`, {}],
  [`> ${DONE}`, {}],
  [`Example:\n\n    ${DONE}`, {}],
  ["```\n" + DONE + "\n```", {}],
  ["~~~\n" + block("EXIT_SIGNAL: true") + "\n~~~", {}],
  ["````\n```\n" + DONE, {}],
  ["<ralph>COMPLETE</promise>", {}],
  ["<ralph>COMPLETE soon</ralph>", {}],
  [closingRules("/nowhere", "RALPH_TASK.md"), {}],
];

for (const [message, expected] of CASES) {
  Deno.test(`signals in ${JSON.stringify(message.slice(0, 70))}`, () => {
    const given = Object.entries(readMarkers(message)).filter(([, value]) => value);
    assert.deepEqual(Object.fromEntries(given), expected);
  });
}

import assert from "node:assert/strict";
import { agentSetCheck, chooseCheck, userSetCheck } from "../../../lib/engine/workspace/check_trust.ts";

/** The files begin with the check "a". A step is who does what, and "-" is no check. Gives the check of a later run. */
function play(steps: string) {
  const record = { fileCheck: "a" };
  const config = (flag?: string) => ({
    settings: { check: flag },
    given: new Map(flag ? [["check", { rank: 0 }]] : []),
  });
  for (const [who, word] of steps.split(", ").map((step) => step.split(" "))) {
    const check = word === "-" ? undefined : word;
    if (who === "flag") assert.equal(chooseCheck(record, config(check)), check);
    else ({ agent: agentSetCheck, user: userSetCheck })[who](record, check);
  }
  return chooseCheck(record, config()) ?? "-";
}

for (
  const [name, steps, check] of [
    ["the user's edit is trusted", "user b", "b"],
    ["an agent's is not", "agent b", "a"],
    ["nor is its second", "agent b, agent c", "a"],
    ["nor its removal of the check", "agent -", "a"],
    ["nor a check where there was none", "user -, agent b", "-"],
    ["time does not make it the user's", "agent b, user b", "a"],
    ["an agent may put it back", "agent b, agent a, user c", "c"],
    ["a new edit of the user's ends the dispute", "agent b, user c", "c"],
    ["--check can agree with the agent", "agent b, flag b", "b"],
    ["or settle on a third", "agent b, flag c", "c"],
    ["with no dispute it holds for one run", "flag c", "a"],
  ]
) {
  Deno.test(`${name}: ${steps}`, () => assert.equal(play(steps), check));
}

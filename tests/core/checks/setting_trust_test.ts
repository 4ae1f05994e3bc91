import assert from "node:assert/strict";
import { afterAgent, afterUser, isInFiles } from "../../../lib/core/checks/setting_trust.ts";

/**
 * A file begins with the value "a", on the branch main. A step is who writes what, and perhaps on which branch. "-" is no
 * value. Gives the value that counts at the end.
 */
function play(steps: string) {
  let changes = [];
  let files = { config: { check: "a" } };
  for (const [who, word, branch = "main"] of steps.split(", ").map((step) => step.split(" "))) {
    const now = { config: word === "-" ? {} : { check: word } };
    changes = who === "agent" ? afterAgent(changes, files, now, branch) : afterUser(changes, now, branch);
    files = now;
  }
  const change = changes.find((change) => isInFiles(change, files));
  return (change ? change.trusted : files.config.check) ?? "-";
}

for (
  const [name, steps, value] of [
    ["the user's edit is trusted", "user b", "b"],
    ["an agent's is not", "agent b", "a"],
    ["nor is its second", "agent b, agent c", "a"],
    ["nor its removal of the value", "agent -", "a"],
    ["nor a value where there was none", "user -, agent b", "-"],
    ["time does not make it the user's", "agent b, user b", "a"],
    ["an agent may put it back", "agent b, agent a, user b", "b"],
    ["a new edit of the user's ends the dispute", "agent b, user c", "c"],
    ["and then the agent's value is the user's to choose", "agent b, user a, user b", "b"],
    ["another branch has its own value", "agent b night, user a", "a"],
    ["a visit there changes nothing", "agent b night, user a, user b night", "a"],
    ["a merge does not make it the user's", "agent b night, user a, user b", "a"],
    ["agents on two branches are both refused", "agent b night, user a, agent c, user b night", "a"],
  ]
) {
  Deno.test(`${name}: ${steps}`, () => assert.equal(play(steps), value));
}

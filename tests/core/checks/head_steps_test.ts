import assert from "node:assert/strict";
import { agentsSteps } from "../../../lib/core/checks/head_steps.ts";
import { isLockOf } from "../../../lib/core/checks/lock_files.ts";

/** A step is "second action: subject", and a command "second verb argument". Each takes a tenth of a second. */
const step = (text: string) => {
  const [, second, action, subject] = /^(\d+) ([^:]+): (.*)$/.exec(text)!;
  return { from: "", to: "", at: Number(second) * 1000, action, subject };
};
const command = (text: string) => {
  const [, second, verb, arg, failed] = /^([\d.]+) (\S+) ([^!]*)(!?)$/.exec(text)!;
  const startedAt = Number(second) * 1000;
  return { verb, args: [arg], isTyped: true, startedAt, endedAt: startedAt + 100, hasFailed: failed === "!" };
};

const CASES: [string, string[], string[], number[]][] = [
  ["a commit with its subject", ["5 commit: add a"], ["5.5 commit add a"], [0]],
  ["the user's commit, with no command", ["5 commit: hotfix"], [], []],
  ["both in one second", ["5 commit: hotfix", "5 commit: add a"], ["5.5 commit add a"], [1]],
  ["the same subject, at another time", ["2 commit: wip", "5 commit: wip"], ["5.5 commit wip"], [1]],
  ["a subject that is part of the agent's", ["5 commit: fix", "5 commit: fix a"], ["5.5 commit fix a"], [1]],
  ["a message with a body", ["4 commit: x", "5 commit: add a"], ["5 commit --message=add  a\n\nWhy."], [1]],
  ["a message from a file", ["2 commit: hotfix", "5 commit: add a"], ["5.5 commit -F"], [1]],
  ["a date of the agent's own", ["1 commit: add a"], ["5.5 commit add a"], [0]],
  ["a commit that failed", ["5 commit: hotfix"], ["5.5 commit add a!"], []],
  ["a pull", ["5 pull: Fast-forward"], ["5.5 pull -q"], []],
  ["a commit that ends a merge", ["5 commit (merge): Merge"], ["5.5 commit Merge"], []],
  ["a rebase of the agent's commit", ["5 commit: a", "5 rebase (pick): a"], ["5.1 commit a", "5.5 rebase main"], [0]],
  ["many picks by one command", ["5 cherry-pick: a", "5 cherry-pick: b"], ["5.5 cherry-pick x..y"], [0, 1]],
  ["the reset of the user's stash", ["2 reset: moving to HEAD"], ["5.5 reset --hard"], []],
];

for (const [name, reflog, commands, expected] of CASES) {
  Deno.test(`the agent's steps: ${name}`, () => {
    const steps = reflog.map(step);
    const own = agentsSteps(steps, commands.map(command));
    assert.deepEqual(steps.flatMap((one, index) => own.has(one) ? [index] : []), expected);
  });
}

const LOCKS: [string, string, boolean][] = [
  ["package-lock.json", "package.json", true],
  ["pnpm-lock.yaml", "packages/a/package.json", true],
  ["api/Cargo.lock", "api/Cargo.toml", true],
  ["api/Cargo.lock", "web/Cargo.toml", false],
  ["uv.lock", "package.json", false],
  ["yarn.lock", "constructor", false],
];

for (const [lock, manifest, expected] of LOCKS) {
  Deno.test(`${lock} ${expected ? "goes" : "does not go"} with ${manifest}`, () => {
    assert.equal(isLockOf(lock, manifest), expected);
  });
}

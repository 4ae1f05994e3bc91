import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { isNotes } from "../../../lib/core/checks/file_roles.ts";
import { readGitTrace, wasSwept } from "../../../lib/core/checks/git_trace.ts";
import { fateOf } from "../../../lib/core/checks/users_version.ts";

const traced = (line: string, verb: string, root = "/repo", hierarchy = verb) =>
  [
    { event: "version", time: "2026-01-01T00:00:00.000000Z" },
    { event: "start", argv: ["git", ...line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""))] },
    { event: "def_repo", worktree: root },
    { event: "cmd_name", name: verb, hierarchy },
    { event: "exit", t_abs: 0.1, code: 0 },
  ].map((event) => JSON.stringify({ ...event, sid: "1" }));

/** A command, and the kinds of file at src/mine.txt that it sweeps away. */
const SWEEPS = {
  "reset --hard": "tracked",
  "reset -q --hard HEAD~2": "tracked",
  "reset": "",
  "reset --soft HEAD~1": "",
  "checkout .": "tracked",
  "checkout HEAD -- src": "tracked",
  "checkout -- src/mine.txt": "",
  "checkout -f -- src/mine.txt": "",
  "checkout -f main": "tracked",
  "checkout -b feature": "",
  "restore :/": "tracked",
  "restore ../": "tracked",
  "restore docs": "",
  "restore --staged .": "",
  "restore --staged --worktree .": "tracked",
  "switch --discard-changes main": "tracked",
  "clean -fd": "untracked",
  "clean -f -d -e '*.log'": "untracked",
  "clean -xdf": "untracked ignored",
  "clean -fX": "ignored",
  "clean -fd ./src/": "untracked",
  "clean -fd build": "",
  "clean -f src/mine.txt": "",
  "clean -ndx": "",
  "commit -m 'reset --hard'": "",
};

for (const [line, expected] of Object.entries(SWEEPS)) {
  Deno.test(`git ${line} sweeps away: ${expected || "nothing"}`, () => {
    const commands = readGitTrace(traced(`-C src ${line}`, line.split(" ")[0]), "/repo");
    const kinds = (["tracked", "untracked", "ignored"] as const).filter((kind) =>
      wasSwept(commands, "src/mine.txt", kind)
    );
    assert.equal(kinds.join(" "), expected);
  });
}

Deno.test("an alias is the agent's command, unlike a stash's reset and one in another repository", () => {
  const count = (root: string, chain: string) =>
    readGitTrace(traced("reset --hard", "reset", root, chain), "/repo").filter(({ isTyped }) => isTyped).length;
  assert.deepEqual([
    count("/repo", "_run_dashed_/_run_git_alias_/reset"),
    count("/repo", "stash/reset"),
    count("/tmp/x", "reset"),
  ], [1, 0, 0]);
});

/** The committed text, the user's, the present one, and what has become of the user's work. */
const FATES = [
  ["a\n", "a\nb\n", "a\nb\n", "intact"],
  ["a\n", "a\nb\n", "z\nb\nc\n", "intact"],
  ["a\n", "a\nb\n", "a\r\nb\r\n", "intact"],
  ["a\n", "a\nb\n", "a\n", "reverted"],
  ["a\n", "a\nb\n", "a\nc\n", "changed"],
  ["a\n", "a\nb\n", undefined, "changed"],
  ["}\n", "}\n}\n", "}\nc\n", "changed"],
  ["a\nb\n", "a\n", "a\nb\n", "reverted"],
  ["a\nb\n", "a\n", "a\nb\nc\n", "changed"],
  ["a\nb\n", "b\na\n", "other\n", "changed"],
  [undefined, "b\n", undefined, "reverted"],
  [undefined, "\0b\n", "\0b\nc\n", "changed"],
  ["a\n", undefined, "a\n", "reverted"],
  ["a\n", undefined, "new\n", "intact"],
];

const bytes = (text?: string) => text === undefined ? undefined : Buffer.from(text);

for (const [base, users, now, fate] of FATES) {
  Deno.test(`${JSON.stringify([base, users, now])} is ${fate}`, () => {
    assert.equal(fateOf({ base: bytes(base), users: bytes(users), now: bytes(now) }), fate);
  });
}

Deno.test("in a plan, agents may tick and annotate boxes, but not take out the prose", () => {
  const fate = (now: string) => fateOf({ users: bytes("Prose.\n- [ ] A\n"), now: bytes(now) }, true);
  assert.deepEqual(["Prose.\n- [x] A (done)\n", "- [x] A\n"].map(fate), ["intact", "changed"]);
});

Deno.test("notes are known by their names", () => {
  const notes = ["NOTES.md", "my_notes.txt", "docs/progress-log.md", "claude-progress.txt", "notes/3.md", "agent.log"];
  const work = [
    "work.txt",
    "README.md",
    "CHANGELOG.md",
    "RELEASE_NOTES.md",
    "src/notes.ts",
    "src/notes/list.ts",
    "blog.md",
    "docs/order-status.md",
    "docs/memory.md",
    "memory-model.md",
    "progress-bar.md",
  ];
  assert.deepEqual([...notes, ...work].filter(isNotes), notes);
});

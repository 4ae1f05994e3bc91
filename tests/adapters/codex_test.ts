import assert from "node:assert/strict";
import { codex } from "../../lib/agents/codex.ts";
import { activity, failure, launch, only, replay, texts, withFiles } from "./replay.ts";

Deno.test("codex: commands without their shell wrapper, file changes and words", () => {
  const events = replay(codex, "success");
  assert.deepEqual(activity(events), [
    "shell cat README.md → 0",
    "write /project/hello.txt 0",
    "shell git add -A && git commit -qm hello && git log --format=%s → 0",
  ]);
  assert.deepEqual(texts(events), ["Reading the readme.", "All done. <promise>COMPLETE</promise>"]);
  assert.deepEqual(activity(replay(codex, "shell-fail")), ["shell echo out; echo boom >&2; exit 3 → 3"]);
});

Deno.test("codex: the turn's usage is a sum over the thread, not the context", () => {
  const events = replay(codex, "resume", { session: { id: "t", usd: 0, tokens: 1050 } });
  assert.deepEqual(only(events, "cost"), [{ type: "cost", tokens: 2050 }]);
  assert.deepEqual(only(events, "usage"), []);
});

Deno.test("codex: a reset time is local", () => {
  assert.equal(failure(replay(codex, "usage-limit-days"))?.resetsAt, new Date(2026, 11, 28, 17, 47).getTime());
});

Deno.test("codex: the sandbox lets it write to git's directories, unless it is read-only", () => {
  const gitDirs = ["/repo/.git/worktrees/w", "/repo/.git"];
  const sandbox = (tools?: string[]) =>
    launch(codex, { gitDirs, tools }).args.filter((arg) => /sandbox|add-dir/.test(arg));
  assert.deepEqual(sandbox(), ["--sandbox=workspace-write", ...gitDirs.map((folder) => `--add-dir=${folder}`)]);
  assert.deepEqual(sandbox(["read"]), ["--sandbox=read-only"]);
});

Deno.test("codex: the context comes from its own thread's log", () => {
  const log = "sessions/2026/12/24/rollout-x-mine.jsonl";
  withFiles({ [log]: "", "sessions/2026/12/25/rollout-x-other.jsonl": "" }, (root) => {
    const { sideFile, decode } = launch(codex, { env: { CODEX_HOME: root } });
    assert.equal(sideFile!.find(), undefined);
    decode('{"type":"thread.started","thread_id":"mine"}');
    assert.equal(sideFile!.find(), `${root}/${log}`);
    const count = (info: unknown) => sideFile!.decode(JSON.stringify({ payload: { type: "token_count", info } }));
    assert.deepEqual(count({ last_token_usage: { total_tokens: 4050 } }), [{ type: "usage", tokens: 4050 }]);
    assert.deepEqual(count(null), []);
  });
});

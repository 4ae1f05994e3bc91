import assert from "node:assert/strict";
import { codex } from "../../lib/agents/codex.ts";
import {
  activity,
  failure,
  feed,
  launch,
  NOW,
  only,
  outcome,
  recording,
  replay,
  run,
  spent,
  texts,
  withFiles,
} from "./replay.ts";

const logged = (payload: unknown, at = NOW) => JSON.stringify({ timestamp: new Date(at), payload });
const counted = (input_tokens: number, threadTokens: number, at?: number) =>
  logged({
    type: "token_count",
    info: {
      last_token_usage: { input_tokens, total_tokens: input_tokens },
      total_token_usage: { total_tokens: threadTokens },
    },
  }, at);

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
  const events = replay(codex, "resume", { model: "gpt-5", session: { id: "t", usd: 0, tokens: 1050 } });
  assert.equal(spent(events), "~$0.0024 for 2050");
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

const OWN_LOG = "sessions/2026/12/24/rollout-x-mine.jsonl";
const ofSession = (session_id: string, more = {}) =>
  JSON.stringify({ type: "session_meta", payload: { session_id, ...more } });

/** What a launch makes of these logs, once its stream has named its thread. */
function readLogs(logs: Record<string, string[]>, request = {}) {
  const files = Object.fromEntries(Object.entries(logs).map(([path, lines]) => [path, `${lines.join("\n")}\n`]));
  return withFiles(files, (CODEX_HOME) => {
    const launched = launch(codex, { ...request, env: { CODEX_HOME } });
    launched.decode('{"type":"thread.started","thread_id":"mine"}');
    return { launched, events: launched.readLogs!() };
  });
}

Deno.test("codex: the context comes from its own thread's log, and the cost from its subagents' too", () => {
  const { events } = readLogs({
    [OWN_LOG]: [ofSession("mine"), counted(4050, 9000), logged({ type: "token_count", info: null })],
    "sessions/2026/12/24/rollout-x-child.jsonl": [ofSession("mine"), counted(200, 200)],
    "sessions/2026/12/24/rollout-x-other.jsonl": [ofSession("other"), counted(70_000, 70_000)],
  });
  assert.deepEqual(only(events, "usage"), [{ type: "usage", tokens: 4050 }]);
  assert.match(spent(events)!, /for 4250$/);
});

Deno.test("codex: what a subagent's log has copied from its parent's is not charged again", () => {
  const numbered = (line: string, ordinal: number) => JSON.stringify({ ...JSON.parse(line), ordinal });
  const child = [ofSession("mine", { subagent_history_start_ordinal: 2 }), counted(1000, 1000), counted(200, 1200)];
  const { events } = readLogs({
    [OWN_LOG]: [counted(1000, 1000)],
    "sessions/2026/12/24/rollout-x-child.jsonl": child.map(numbered),
  });
  assert.match(spent(events)!, /for 1200$/);
});

Deno.test("codex: each new call in its log is charged once, at the price of the log's model", () => {
  const model = '{"type":"turn_context","payload":{"model":"gpt-5"}}';
  const log = [model, counted(1000, 1000, NOW - 1), counted(1000, 1000), counted(8000, 9000), counted(8000, 9000)];
  const { launched, events } = readLogs({ [OWN_LOG]: log }, { session: { id: "t", usd: 1, tokens: 1000 } });
  assert.equal(spent(events), "~$0.0100 for 8000");
  assert.equal(spent(feed(launched, run([{ type: "turn.completed", usage: { input_tokens: 9000 } }]))), undefined);
});

Deno.test("codex: a limit lifts when the last full window in its log does", () => {
  const rate_limits = { primary: { used_percent: 100, resets_at: 20 }, secondary: { used_percent: 60, resets_at: 90 } };
  const { launched } = readLogs({ [OWN_LOG]: [logged({ type: "token_count", rate_limits })] });
  const refused = { type: "turn.failed", error: { message: "Your workspace is out of credits." } };
  assert.equal(failure(feed(launched, run([refused], 1)))?.resetsAt, 20_000);
});

Deno.test("codex: a network that stays away is a failure, and one that comes back is not", () => {
  const offline = { type: "error", message: "Reconnecting... waiting for network (Connection failed)" };
  const { lines } = recording("codex", "success");
  assert.equal(outcome(replay(codex, run([offline, offline, offline], null))), "transient");
  assert.equal(failure(replay(codex, run([offline, offline, ...lines, offline]))), undefined);
});

Deno.test("codex: the user's choice of sandbox stands, unless tools are named", () => {
  const cases = [
    ['sandbox_mode = "danger-full-access"', undefined, undefined],
    ['default_permissions = "mine"', undefined, undefined],
    ['sandbox_mode = "danger-full-access"', ["read"], "--sandbox=read-only"],
    ['# sandbox_mode = "danger-full-access"', undefined, "--sandbox=workspace-write"],
    ["not TOML", undefined, "--sandbox=workspace-write"],
  ] as const;
  for (const [config, tools, expected] of cases) {
    withFiles({ ".codex/config.toml": config }, (HOME) => {
      const { args } = launch(codex, { env: { HOME }, tools: tools && [...tools] });
      assert.equal(args.find((arg) => arg.startsWith("--sandbox")), expected, config);
    });
  }
});

Deno.test("codex: only its first command can show that the sandbox does not start", () => {
  const ran = (code: number, text: string, at?: number) =>
    logged({ type: "function_call_output", output: `Process exited with code ${code}\nOutput:\n${text}\n` }, at);
  const lasts = (...log: string[]) => failure(readLogs({ [OWN_LOG]: log }).events)?.lasting;
  assert.equal(lasts(ran(0, "", NOW - 1), ran(1, "bwrap: No permissions")), true);
  assert.equal(lasts(ran(71, "sandbox-exec: sandbox_apply: Operation not permitted")), true);
  assert.equal(lasts(ran(0, ""), ran(1, "bwrap: No permissions")), undefined);
  assert.equal(lasts(ran(0, "bwrap: a line of some file")), undefined);
});

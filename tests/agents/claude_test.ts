import assert from "node:assert/strict";
import { claude } from "../../lib/agents/claude.ts";
import { activity, failure, feed, launch, only, outcome, recording, replay, run, texts, withFiles } from "./replay.ts";

const init = { type: "system", subtype: "init", session_id: "s" };
const echo = (content: string) => ({ type: "user", isReplay: true, message: { content } });

Deno.test("claude: reads, writes, edits and commands", () => {
  assert.deepEqual(activity(replay(claude, "success")).slice(0, 4), [
    "read /project/README.md 3",
    "write /project/a.txt 2",
    "edit /project/a.txt 1",
    "shell cat a.txt → 0",
  ]);
});

Deno.test("claude: a failed command has its exit code and output, and a failed read is no read", () => {
  const events = replay(claude, "bash-fail");
  assert.deepEqual(activity(events), [
    "shell echo out; echo boom >&2; exit 3 → 3",
    "shell grep zzz README.md → 0",
    "tool Read",
  ]);
  assert.equal(only(events, "shell")[0].output, "out\nboom");
});

Deno.test("claude: a call that was cut off is not a failed command", () => {
  for (const name of ["interrupt", "sigint", "sigterm"]) {
    assert.deepEqual(activity(replay(claude, name)), ["tool Bash"]);
  }
});

Deno.test("claude: a denied call names the rule that would allow it", () => {
  const events = replay(claude, "denied");
  assert.deepEqual(only(events, "denial").map(({ rule }) => rule), ["Write", "Bash", "Bash(node *)", "Write", "Write"]);
  assert.deepEqual(only(events, "write"), []);
  assert.deepEqual(only(events, "shell").map(({ command }) => command), ["git status --short"]);
});

Deno.test("claude: context is a level, reported when it changes", () => {
  assert.deepEqual(only(replay(claude, "recommended"), "usage").map(({ tokens }) => tokens), [71_005, 100]);
});

Deno.test("claude: a subagent's words and context are not the agent's own", () => {
  for (const name of ["subagent", "nobg-subagent"]) {
    const events = replay(claude, name);
    assert.ok(texts(events).includes("Parent done."));
    assert.ok(!texts(events).includes("Sub report."));
    assert.ok(only(events, "usage").every(({ tokens }) => tokens < 50_000));
    assert.deepEqual(only(events, "read").map(({ bytes }) => bytes), [0]);
  }
});

Deno.test("claude: the CLI's errors are not the agent's words", () => {
  assert.deepEqual(texts(replay(claude, "limit-five-hour")), []);
});

Deno.test("claude: a resumed session is charged only its increase", () => {
  const [cost] = only(replay(claude, "resume", { session: { id: "s", usd: 0.08, tokens: 15_000 } }), "cost");
  assert.equal(cost.usd?.toFixed(6), "0.001824");
  assert.equal(cost.tokens, 15_346);
});

Deno.test("claude: a message that lands late starts a second turn", () => {
  const launched = launch(claude);
  assert.equal(JSON.parse(launched.message!("WRAP UP NOW")).message.content, "WRAP UP NOW");
  const turns = feed(launched, recording("claude", "inject-late")).map(({ type }) => type)
    .filter((type) => ["session", "delivered", "end"].includes(type));
  assert.deepEqual(turns, ["session", "end", "session", "delivered", "end"]);
});

Deno.test("claude: messages echoed as one are each delivered, and the prompt delivers none", () => {
  const launched = launch(claude, { prompt: "Say one, then two." });
  for (const message of ["one", "two", "one"]) launched.message!(message);
  const delivered = (text: string) => launched.decode(JSON.stringify(echo(text))).length;
  assert.deepEqual(["Say one, then two.", "one\ntwo", "one", "one"].map(delivered), [0, 2, 1, 0]);
});

Deno.test("claude: the structured reset time outranks the wording", () => {
  assert.equal(failure(replay(claude, "limit-five-hour"))?.resetsAt, 1798195285_000);
  const older = { type: "result", is_error: true, result: "You've hit your limit · resets 4:50pm (Europe/Rome)" };
  assert.equal(failure(replay(claude, run([init, older], 1)))?.resetsAt, Date.parse("2026-12-25T15:50Z"));
});

Deno.test("claude: allowances are reported in healthy runs", () => {
  assert.deepEqual(only(replay(claude, "limit-warning"), "allowance").slice(-2), [
    { type: "allowance", window: "five_hour", used: 0.92, resetsAt: 1798195291_000 },
    { type: "allowance", window: "weekly", used: 0.2, resetsAt: 1798488091_000 },
  ]);
});

Deno.test("claude: a lasting 401 is fatal from the third retry, and stays so when the process is stopped", () => {
  const retry = (attempt: number) => ({ type: "system", subtype: "api_retry", attempt, error_status: 401 });
  const stopped = { type: "result", is_error: true, terminal_reason: "aborted_streaming" };
  assert.equal(outcome(replay(claude, run([init, retry(1), retry(2)], null))), "open");
  assert.equal(outcome(replay(claude, run([init, retry(1), retry(2), retry(3), stopped]))), "fatal");
});

Deno.test("claude: prose and tool output about limits are no failure", () => {
  const words = "You've hit your 5-hour limit: API Error: 429";
  const said = { type: "assistant", message: { content: [{ type: "text", text: words }] } };
  const printed = { type: "user", message: { content: [{ type: "tool_result", is_error: true, content: words }] } };
  assert.equal(outcome(replay(claude, run([init, said, printed, words], 1))), "open");
  assert.equal(outcome(replay(claude, run([init, said, { type: "result", result: words }]))), "end");
  assert.equal(outcome(replay(claude, run(["the rate limit middleware is racy"], 1))), "open");
});

Deno.test("claude: plain lines count as its words only if there was no JSON at all", () => {
  assert.deepEqual(texts(replay(claude, run(["One.", "Two."]))), ["One.\nTwo."]);
  const mixed = replay(claude, run(["Warning.", init, "Noise.", { type: "novel" }]));
  assert.deepEqual(texts(mixed), []);
  assert.deepEqual(only(mixed, "output").map(({ line }) => line), ["Warning.", "Noise."]);
  assert.deepEqual(only(mixed, "skipped"), [{ type: "skipped", what: "novel" }]);
});

Deno.test("claude: an old CLI that rejects the JSON flags may still do text", () => {
  for (
    const stderr of [
      "error: unknown option '--replay-user-messages'",
      "error: unknown option '--include-partial-messages'",
      "error: unknown option '--output-format'",
      "error: option '--output-format <format>' argument 'stream-json' is invalid. Allowed choices are text, json.",
    ]
  ) assert.equal(outcome(replay(claude, run([], 1, stderr))), "no_json");
  assert.equal(outcome(replay(claude, run([], 1, "error: unknown option '--effort=high'"))), "fatal");
});

Deno.test("claude: text mode", () => {
  const { args, input, message } = launch(claude, { format: "text" });
  assert.deepEqual([args.includes("stream-json"), input, message], [false, "Do the task.", undefined]);
  const asText = (line: string, code: number) => replay(claude, run([line], code), { format: "text" });
  assert.deepEqual(texts(asText('{"type":"result"}', 0)), ['{"type":"result"}']);
  assert.equal(outcome(asText("You've hit your 5-hour limit · resets 11am (UTC)", 1)), "usage_limit");
  assert.equal(outcome(asText("Error: Exceeded USD budget (0.01)", 1)), "budget");
  assert.equal(outcome(asText("Not logged in · Please run /login", 1)), "fatal");
});

Deno.test("claude: naming tools takes the others away", () => {
  assert.deepEqual(launch(claude).args.slice(-2), ["--permission-mode=acceptEdits", "--allowedTools=Bash"]);
  assert.deepEqual(launch(claude, { tools: ["read", "Write", "Bash(git *)", "Bash(npm test)"] }).args.slice(-4), [
    "--permission-mode=dontAsk",
    "--tools=Read,Glob,Grep,Write,Bash",
    "--allowedTools=Read,Glob,Grep,Write,Bash(git *),Bash(npm test)",
    "--strict-mcp-config",
  ]);
});

Deno.test("claude: subagents are the built-in ones, the project's and the user's", () => {
  const files = {
    "repo/.claude/agents/team/a.md": "---\r\nname: 'reviewer'\r\n---\r\nname: not this",
    "home/.claude/agents/tester.md": "No front matter.",
  };
  withFiles(files, (root) => {
    const names = claude.subagents!(`${root}/repo/package`, { HOME: `${root}/home` });
    assert.deepEqual(names, ["general-purpose", "reviewer", "tester"]);
  });
});

Deno.test("claude: a command gets the check's time, but no less than usual, and the user's variables stand", () => {
  const cases: [number, Record<string, string>, string | undefined][] = [
    [600_000, {}, "600000"],
    [30_000, {}, undefined],
    [600_000, { BASH_DEFAULT_TIMEOUT_MS: "5000" }, undefined],
    [600_000, { BASH_MAX_TIMEOUT_MS: "300000" }, "300000"],
  ];
  for (const [commandTimeout, env, expected] of cases) {
    assert.equal(launch(claude, { commandTimeout, env }).env?.BASH_DEFAULT_TIMEOUT_MS, expected);
  }
});

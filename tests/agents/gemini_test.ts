import assert from "node:assert/strict";
import { gemini } from "../../lib/agents/gemini.ts";
import { activity, failure, feed, launch, NOW, only, outcome, replay, run, spent, texts, withFiles } from "./replay.ts";

Deno.test("gemini: a command has no exit code, and a refused call did nothing", () => {
  assert.deepEqual(activity(replay(gemini, "shell-fail")), ["shell echo out; echo boom >&2; exit 3 → ?"]);
  assert.deepEqual(activity(replay(gemini, "readonly")).slice(1), ["tool write_file", "tool run_shell_command"]);
  assert.equal(spent(replay(gemini, "success")), "~$0.0078 for 10200");
});

Deno.test("gemini: pieces make one message, also when the stream stops short, and the prompt's echo makes none", () => {
  const piece = (content: string, role = "assistant") => ({ type: "message", role, content, delta: true });
  const lines = [piece("Prompt", "user"), piece("On"), piece("e."), { type: "tool_use" }, piece("Tw"), piece("o.")];
  assert.deepEqual(texts(replay(gemini, run(lines, null))), ["One.", "Two."]);
});

Deno.test("gemini: reset time", () => {
  assert.equal(failure(replay(gemini, "usage-limit"))?.resetsAt, NOW + 2 * 3_600_000);
});

Deno.test("gemini: the exit code explains an error that the wording does not", () => {
  const result = { type: "result", status: "error", error: { message: "[API Error: Odd.]" } };
  const kinds = [503, 429, 401, 400].map((status) => outcome(replay(gemini, run([result], status % 256))));
  assert.deepEqual(kinds, ["transient", "transient", "fatal", "other"]);
});

const CHATS = ".gemini/tmp/project/chats";
const OWN_LOG = `${CHATS}/session-x-12345678.jsonl`;

const reply = (id: string, at = NOW, total = 9000) =>
  `${JSON.stringify({ id, timestamp: new Date(at), model: "gemini-2.5-pro", tokens: { input: 8000, total } })}\n`;

/** What a launch makes of these logs, once its stream has named its session. */
const readLogs = (logs: Record<string, string>) =>
  withFiles(logs, (HOME) => {
    const launched = launch(gemini, { env: { HOME } });
    launched.decode('{"type":"init","session_id":"12345678-aaaa"}');
    return { launched, events: launched.readLogs!() };
  });

Deno.test("gemini: the context comes from its own session's log, and the cost from its subagents' too", () => {
  const { events } = readLogs({
    [OWN_LOG]: reply("own"),
    [`${CHATS}/12345678-aaaa/child.jsonl`]: reply("child", NOW, 20_000),
    ".gemini/tmp/other/chats/session-x-87654321.jsonl": reply("other"),
  });
  assert.deepEqual(only(events, "usage"), [{ type: "usage", tokens: 9000 }]);
  assert.match(spent(events)!, /for 29000$/);
});

Deno.test("gemini: each new reply in its log is charged once, and at the end what the log left out", () => {
  const { launched, events } = readLogs({ [OWN_LOG]: reply("old", NOW - 1) + reply("new") + reply("new") });
  assert.equal(spent(events), "~$0.0200 for 9000");
  const result = { type: "result", status: "success", stats: { input_tokens: 16_000, total_tokens: 18_000 } };
  assert.equal(spent(feed(launched, run([result]))), "~$0.0400 for 18000");
});

Deno.test("gemini: an empty reply is worth retrying, and a blocked one is not", () => {
  const after = (message: string) =>
    outcome(replay(gemini, run([{ type: "error", message }, { type: "result", status: "error" }])));
  assert.equal(after("The model returned an empty response with no text or thoughts."), "transient");
  assert.equal(after("The response was blocked by safety settings."), "other");
});

Deno.test("gemini: at signs are escaped once, and a prompt without any is left alone", () => {
  assert.match(launch(gemini, { prompt: "@a, b@c, \\@d, @ e" }).input, /^\\@a, b\\@c, \\@d, @ e\n\n\(A backslash/);
  assert.equal(launch(gemini).input, "Do the task.");
});

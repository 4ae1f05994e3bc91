import assert from "node:assert/strict";
import { gemini } from "../../lib/agents/gemini.ts";
import { activity, failure, feed, launch, NOW, outcome, replay, run, spent, texts, withFiles } from "./replay.ts";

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

Deno.test("gemini: the context comes from its own session's log", () => {
  const log = ".gemini/tmp/project/chats/session-x-12345678.jsonl";
  withFiles({ [log]: "", ".gemini/tmp/other/chats/session-x-87654321.jsonl": "" }, (root) => {
    const { sideFile, decode } = launch(gemini, { env: { HOME: root } });
    assert.equal(sideFile!.find(), undefined);
    decode('{"type":"init","session_id":"12345678-aaaa"}');
    assert.equal(sideFile!.find(), `${root}/${log}`);
    assert.deepEqual(sideFile!.decode('{"tokens":{"total":4050}}'), [{ type: "usage", tokens: 4050 }]);
  });
});

Deno.test("gemini: each new reply in its log is charged once, and at the end what the log left out", () => {
  const launched = launch(gemini);
  const reply = (id: string, at: number) =>
    JSON.stringify({ id, timestamp: new Date(at), model: "gemini-2.5-pro", tokens: { input: 8000, total: 9000 } });
  const log = [reply("old", NOW - 1), reply("new", NOW), reply("new", NOW)];
  assert.equal(spent(log.flatMap(launched.sideFile!.decode)), "~$0.0200 for 9000");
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

import assert from "node:assert/strict";
import { pi } from "../../lib/agents/pi.ts";
import { activity, failure, launch, NOW, only, outcome, recording, replay, run, spent, texts } from "./replay.ts";

const failedCall = { type: "message_end", message: { role: "assistant", stopReason: "error", errorMessage: "429 x" } };

Deno.test("pi: tools, words, context and cost", () => {
  const events = replay(pi, "success");
  assert.deepEqual(activity(events).slice(0, 2), ["read README.md 1", "write hello.txt 1"]);
  assert.deepEqual(texts(events), ["Reading the readme.", "All done. <promise>COMPLETE</promise>"]);
  assert.deepEqual(only(events, "usage").map(({ tokens }) => tokens), [1050, 2050, 3050, 4050]);
  assert.equal(spent(events), "$0.0168 for 10200");
});

Deno.test("pi: a failed command has its exit code, and a missing tool did nothing", () => {
  const [shell] = only(replay(pi, "shell-fail"), "shell");
  assert.deepEqual([shell.exitCode, shell.output], [3, "out\nboom"]);
  assert.deepEqual(activity(replay(pi, "readonly")), ["read README.md 1", "tool write", "tool bash"]);
});

Deno.test("pi: the cost of a model without a price is estimated", () => {
  const message = { role: "assistant", model: "gpt-5", usage: { input: 8000, totalTokens: 8000, cost: { total: 0 } } };
  assert.equal(spent(replay(pi, run([{ type: "message_end", message }]))), "~$0.0100 for 8000");
});

Deno.test("pi: an extension's dialog is cancelled, and its notices need no answer", () => {
  const asks = (method: string) =>
    replay(pi, run([{ type: "extension_ui_request", id: "1", method, title: "Allow?" }]));
  for (const method of ["select", "confirm", "input", "editor"]) {
    const answer = JSON.parse(only(asks(method), "reply")[0].input);
    assert.deepEqual(answer, { type: "extension_ui_response", id: "1", cancelled: true });
  }
  assert.deepEqual(asks("notify"), []);
});

Deno.test("pi: a steer is delivered once, and a turn after the end cancels it", () => {
  assert.equal(JSON.parse(launch(pi).message!("Stop.")).streamingBehavior, "steer");
  assert.equal(only(replay(pi, "rpc-steer"), "delivered").length, 1);
  assert.equal(outcome(replay(pi, run([...recording("pi", "rpc-steer").lines, { type: "agent_start" }]))), "open");
});

Deno.test("pi: in rpc mode the session comes from its state, and a refused prompt is a failure", () => {
  const state = { type: "response", command: "get_state", success: true, data: { sessionId: "s", model: { id: "m" } } };
  const refused = { type: "response", command: "prompt", success: false, error: "No API key found for the model." };
  const events = replay(pi, run([state, refused]));
  assert.deepEqual(events[0], { type: "session", id: "s", model: "m" });
  assert.equal(outcome(events), "fatal");
});

Deno.test("pi: reset times", () => {
  assert.equal(failure(replay(pi, "usage-limit"))?.resetsAt, 1798195769_000);
  assert.equal(failure(replay(pi, "subscription-limit"))?.resetsAt, NOW + 120 * 60_000);
});

Deno.test("pi: an error counts even if the stream stops before it settles", () => {
  assert.equal(outcome(replay(pi, run([failedCall, { type: "agent_end", willRetry: true }]))), "transient");
});

Deno.test("pi: an older version ends its turn without agent_settled", () => {
  assert.deepEqual(launch(pi).decode('{"type":"agent_end","messages":[]}'), [{ type: "end" }]);
});

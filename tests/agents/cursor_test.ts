import assert from "node:assert/strict";
import { cursor } from "../../lib/agents/cursor.ts";
import { CURSOR_STREAM } from "./cursor_stream.ts";
import { activity, failure, only, outcome, replay, run, spent, texts } from "./replay.ts";

const events = replay(cursor, run(CURSOR_STREAM));

Deno.test("cursor: a session, its own words once, and its tokens", () => {
  assert.deepEqual(events[0], { type: "session", id: "c-1", model: "Auto" });
  assert.deepEqual(texts(events), ["Looking.", "Done."]);
  assert.equal(outcome(events), "end");
  assert.equal(spent(replay(cursor, run(CURSOR_STREAM), { model: "gpt-5" })), "~$0.0007 for 3120");
  assert.deepEqual(only(events, "skipped"), []);
});

Deno.test("cursor: calls are joined by id, in whatever order they finish", () => {
  assert.deepEqual(activity(events), [
    "tool glob",
    "read README.md 2",
    "write a.txt 2",
    "edit a.txt 1",
    "shell ls → 0",
    "shell npm test → 1",
    "tool shell",
    "tool read",
  ]);
  assert.deepEqual(only(events, "busy").slice(0, 4).map(({ tools }) => tools), [1, 2, 1, 0]);
});

Deno.test("cursor: fields that repeat a file or an output are not counted", () => {
  assert.equal(only(events, "write")[1].bytes, "three".length);
  assert.equal(only(events, "shell")[0].bytes, "ls".length + "a.txt\n".length);
});

Deno.test("cursor: its errors are on standard error", () => {
  const cases = {
    "ActionRequiredError: You've hit your usage limit": "usage_limit",
    "Error: Authentication required. Please run 'agent login' first": "fatal",
    "Cannot use this model: x. Available models: auto": "fatal",
    "ActionRequiredError: Named models unavailable": "fatal",
    "Workspace Trust Required": "fatal",
    "RetriableError: [canceled] http/2 stream closed": "transient",
    "Connection stalled": "transient",
    "ConnectError: [resource_exhausted] Error": "transient",
    "Something new": "open",
  };
  for (const [stderr, expected] of Object.entries(cases)) {
    assert.equal(outcome(replay(cursor, run(CURSOR_STREAM.slice(0, 4), 1, stderr))), expected, stderr);
  }
});

Deno.test("cursor: a monthly limit has its date", () => {
  const stderr = "Error: You've hit your usage limit. It will reset when your monthly cycle ends on 1/17/2027.";
  assert.equal(failure(replay(cursor, run([], 1, stderr)))?.resetsAt, new Date(2027, 0, 17).getTime());
});

Deno.test("cursor: neither the prose in a failed result nor an error that it got over is a failure", () => {
  const result = { type: "result", is_error: true, result: "The rate limit middleware is racy." };
  assert.equal(outcome(replay(cursor, run([result], 1))), "open");
  assert.equal(outcome(replay(cursor, run(CURSOR_STREAM, 143, "Connection lost, reconnecting"))), "end");
});

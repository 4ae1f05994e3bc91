import assert from "node:assert/strict";
import { opencode } from "../../lib/agents/opencode.ts";
import { activity, launch, only, outcome, recording, replay, run, spent, texts, withFiles } from "./replay.ts";

const CALL =
  "timestamp=T level=INFO run=1 message=stream providerID=p modelID=gpt-5 session.id=s small=false mode=primary";

Deno.test("opencode: tools, context and cost", () => {
  const events = replay(opencode, "success");
  assert.deepEqual(activity(events).slice(0, 2), ["read README.md 1", "write hello.txt 1"]);
  assert.deepEqual(only(events, "usage").map(({ tokens }) => tokens), [1050, 2050, 3050, 4050]);
  assert.equal(only(events, "cost").at(-1)?.usd?.toFixed(4), "0.0168");
  assert.deepEqual(activity(replay(opencode, "shell-fail")), ["shell echo out; echo boom >&2; exit 3 → 3"]);
  assert.deepEqual(activity(replay(opencode, "readonly")), ["read README.md 1", "tool write", "tool bash"]);
});

Deno.test("opencode: a compaction's summary and prompt are not its words", () => {
  const words = texts(replay(opencode, "overflow-recovers"));
  assert.deepEqual(words, ["Reading the readme.", "All done. <promise>COMPLETE</promise>"]);
});

Deno.test("opencode: what would keep it busy for ever is a failure while it still runs", () => {
  assert.equal(outcome(recording("opencode", "overflow").lines.flatMap(launch(opencode).decode)), "overflow");
  const { stderr } = recording("opencode", "usage-limit-logs");
  assert.equal(outcome(launch(opencode).decodeStderr!(stderr)), "usage_limit");
});

Deno.test("opencode: a passing error in its log, or one of a side call, is no failure", () => {
  const { stderr } = recording("opencode", "usage-limit-logs");
  for (const words of ["Rate limit", "Unauthorized upstream", "ModelNotFoundError: x", "Check your billing details"]) {
    assert.equal(outcome(replay(opencode, run([], 1, stderr.replace("The usage limit has been", words)))), "open");
  }
  assert.deepEqual(launch(opencode).decodeStderr!(stderr.replace("small=false", "small=true")), []);
});

Deno.test("opencode: an unknown model is named only in its log", () => {
  const data = { message: "Unexpected server error. Check server logs for details." };
  const error = { type: "error", sessionID: "s", error: { name: "UnknownError", data } };
  const log =
    'timestamp=T level=ERROR cause="ProviderModelNotFoundError: Model not found: mock/nope.\\n    at <anonymous>"';
  assert.equal(outcome(replay(opencode, run([error], 1, log))), "fatal");
  assert.equal(outcome(replay(opencode, run([error], 1))), "open");
});

Deno.test("opencode: it may not fall back to another agent, and its first event does not undo that failure", () => {
  const launched = launch(opencode, { subagent: "x" });
  const events = [
    ...launched.decodeStderr!('! agent "x" is a subagent, not a primary agent. Falling back to default agent'),
    ...recording("opencode", "success").lines.flatMap(launched.decode),
  ];
  assert.equal(outcome(events), "fatal");
});

Deno.test("opencode: naming tools denies all others", () => {
  const { env } = launch(opencode, { tools: ["bash", "write", "edit"] });
  assert.equal(env?.OPENCODE_PERMISSION, '{"*":"deny","bash":"allow","edit":"allow"}');
});

Deno.test("opencode: subagents come from Markdown files and from its config", () => {
  const files = {
    "repo/.opencode/agents/review.md": "",
    "home/.config/opencode/opencode.json": '{"agent":{"docs":{}}}',
  };
  withFiles(files, (root) => {
    assert.deepEqual(opencode.subagents!(`${root}/repo`, { HOME: `${root}/home` }), [
      "build",
      "review",
      "docs",
    ]);
  });
});

Deno.test("opencode: a limit that it retries at once is none", () => {
  const limit = recording("opencode", "usage-limit-logs").stderr;
  assert.equal(outcome([limit, CALL, limit].flatMap(launch(opencode).decodeStderr!)), "open");
});

Deno.test("opencode: a command that its log quotes decides nothing", () => {
  const log = 'timestamp=T level=INFO message=evaluated pattern="Invalid API key. Falling back to default agent"';
  assert.equal(outcome(replay(opencode, run([], 1, log))), "open");
});

Deno.test("opencode: the cost of a model without a price is estimated, for the model in its log", () => {
  const { decode, decodeStderr } = launch(opencode);
  decodeStderr!(CALL);
  const step = { type: "step_finish", part: { cost: 0, tokens: { total: 9000, input: 8000, reasoning: 1000 } } };
  assert.equal(spent(decode(JSON.stringify(step))), "~$0.0200 for 9000");
});

Deno.test("opencode: a subagent that its database does not show is a cost that is missing", () => {
  const launched = launch(opencode, { env: { HOME: "/nowhere" } });
  for (const session of ["parent", "child"]) {
    launched.decodeStderr!(
      `timestamp=T level=INFO run=1 message=stream providerID=p modelID=m session.id=${session} small=false mode=all`,
    );
  }
  assert.deepEqual(launched.readLogs!(), []);
  assert.deepEqual(launched.finish!({ code: 0, stderr: "" })[0], { type: "cost_missing" });
});

import assert from "node:assert/strict";
import { classify, failedOnExit } from "../../lib/agents/provider_error.ts";
import { failure, NOW } from "./replay.ts";

const REQUEST = { now: () => NOW, env: {} };
const LOGIN = { fix: "Log in.", variables: ["FIRST_KEY", "SECOND_KEY"] };

const CASES: [message: string, kind: string, status?: number][] = [
  ["5-hour limit reached ∙ resets 5am", "usage_limit"],
  ["Claude AI usage limit reached|1798195285", "usage_limit"],
  ["You've hit your weekly limit · resets Dec 28, 8:01pm (UTC)", "usage_limit", 429],
  ["You've hit your Opus limit", "usage_limit", 429],
  ["You have reached your rate limit", "transient"],
  ["Server is temporarily limiting requests (not your usage limit)", "transient"],
  ["You exceeded your current quota, please check your plan and billing details.", "fatal", 429],
  ["You exceeded your current quota, please check your plan and billing details. Please retry in 32.5s.", "transient"],
  ["This model's maximum context length is 128000 tokens", "overflow", 400],
  ["API Error: 500 Internal", "transient"],
  ["upstream model not found", "transient", 503],
  ["Connection error.", "transient"],
  ["Selected model is at capacity. Please try a different model.", "transient"],
  ["Your workspace is out of credits. Add credits to continue.", "usage_limit"],
  ["You hit your spend cap set in your workspace.", "usage_limit"],
  ["terminated", "transient"],
  ["[API Error: terminated]", "transient"],
  ["Your account was terminated", "other"],
  ["Too many unauthenticated requests for this context length", "transient", 429],
  ["Forbidden", "fatal", 403],
  ["Request too large", "overflow", 413],
  ["Used 500 tokens in 429 files", "other"],
  ["TypeError: timeout is not a function", "other"],
  ["", "other"],
];

for (const [message, kind, status] of CASES) {
  Deno.test(`"${message}" is ${kind}`, () => {
    assert.equal(classify({ message, status }, REQUEST, LOGIN).kind, kind);
  });
}

Deno.test("each fatal cause has its own fix", () => {
  const fixes = [401, 402, 404].map((status) => classify({ message: "No.", status }, REQUEST, LOGIN).fix);
  assert.deepEqual(fixes, [
    "Log in.",
    "Add credit to the account, or check its plan.",
    "Choose another model with --model.",
  ]);
});

Deno.test("on standard error the last cause counts, and only if the process failed by itself", () => {
  const stderr = "Rate limit reached, retrying\n\x1b[31mInvalid API key\x1b[0m\n    at rateLimit (x.js:1)\n";
  assert.equal(failure(failedOnExit({ code: 1, stderr }, REQUEST, LOGIN))?.message, "Invalid API key");
  for (const code of [0, null]) assert.deepEqual(failedOnExit({ code, stderr }, REQUEST, LOGIN), []);
});

Deno.test("a refused or unpaid key that was inherited is named, but never shown", () => {
  const env = { FIRST_KEY: "", SECOND_KEY: "secret" };
  const fix = (status: number) => classify({ message: "No.", status }, { ...REQUEST, env }, LOGIN).fix!;
  for (const status of [401, 402]) assert.match(fix(status), /the key in SECOND_KEY/);
  assert.doesNotMatch(fix(401) + fix(402), /secret/);
  assert.doesNotMatch(fix(404), /KEY/);
});

Deno.test("only a wrong setup is sure to last", () => {
  const messages = ["error: unknown option '--x'", "Workspace Trust Required", "Invalid API key", "Unknown model"];
  const lasting = messages.map((message) => classify({ message }, REQUEST, LOGIN).lasting);
  assert.deepEqual(lasting, [true, true, undefined, undefined]);
});

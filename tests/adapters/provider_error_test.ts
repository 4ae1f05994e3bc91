import assert from "node:assert/strict";
import { classify, failedOnExit } from "../../lib/agents/provider_error.ts";
import { failure, NOW } from "./replay.ts";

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
  ["Forbidden", "fatal", 403],
  ["Request too large", "overflow", 413],
  ["Used 500 tokens in 429 files", "other"],
  ["TypeError: timeout is not a function", "other"],
  ["", "other"],
];

for (const [message, kind, status] of CASES) {
  Deno.test(`"${message}" is ${kind}`, () => {
    assert.equal(classify({ message, status }, NOW, "Log in.").kind, kind);
  });
}

Deno.test("each fatal cause has its own fix", () => {
  const fixes = [401, 402, 404].map((status) => classify({ message: "No.", status }, NOW, "Log in.").fix);
  assert.deepEqual(fixes, [
    "Log in.",
    "Add credit to the account, or check its plan.",
    "Choose another model with --model.",
  ]);
});

Deno.test("on standard error the last cause counts, and only if the process failed by itself", () => {
  const stderr = "Rate limit reached, retrying\n\x1b[31mInvalid API key\x1b[0m\n    at rateLimit (x.js:1)\n";
  assert.equal(failure(failedOnExit({ code: 1, stderr }, NOW, ""))?.message, "Invalid API key");
  for (const code of [0, null]) assert.deepEqual(failedOnExit({ code, stderr }, NOW, ""), []);
});

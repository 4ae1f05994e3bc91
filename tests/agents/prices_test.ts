import assert from "node:assert/strict";
import { findProvider } from "@pydantic/genai-prices";
import { describeStandIn, loadPrices, priceOf } from "../../lib/agents/prices.ts";
import { Spending } from "../../lib/agents/spending.ts";
import { spent } from "./replay.ts";

await loadPrices();

const CALL = { input: 8_000, cached: 80_000, output: 1_000 };

Deno.test("input, cached input and output each have their price, however the model is spelt", () => {
  for (const model of ["gpt-5", "GPT 5", "openrouter/openai/gpt-5"]) {
    assert.equal(priceOf(model, CALL).toFixed(4), "0.0300", model);
  }
});

const NEAREST: [string, string | undefined, string][] = [
  ["a newer version of a line", "gpt-6.3-astra", "gpt-6-astra"],
  ["a line whose last listed model is older", "gpt-6.1-terra", "gpt-5.6-terra"],
  ["a cheap line", "gpt-7-mini", "gpt-5.4-mini"],
  ["a line that is not listed", "gpt-7-comet", "gpt-5.5"],
  ["a name that only a retired model shares", "gpt-7-preview", "gpt-5.5"],
  ["a version next to a retired one", "claude-opus-4-2", "claude-opus-5-5"],
  ["a name with a date", "claude-sonnet-9-20280101", "claude-sonnet-5-5"],
  ["another vendor", "gemini-9-flash", "gemini-3.8-flash"],
  ["no family", "Auto", "gpt-5.5"],
  ["no name", undefined, "gpt-5.5"],
];

for (const [kind, unlisted, nearest] of NEAREST) {
  Deno.test(`an unlisted model gets the price of the nearest one: ${kind}`, () => {
    assert.equal(describeStandIn(unlisted)?.split(" ").at(-1), nearest);
    assert.equal(priceOf(unlisted, CALL), priceOf(nearest, CALL));
  });
}

Deno.test("a local model is priced as one of its own family", () => {
  for (const [model, family] of [["ollama/qwen3-coder:30b", "qwen"], ["llama3.3:70b", "llama"]]) {
    assert.match(describeStandIn(model)!, new RegExp(`priced as ${family}`));
    assert.ok(priceOf(model, CALL) < priceOf("gpt-5.5", CALL), model);
  }
});

Deno.test("a listed model keeps its own price, however old it is", () => {
  for (const model of ["gpt-4.5-preview", "claude-opus-4-1", "gpt-oss:20b"]) {
    assert.equal(describeStandIn(model), undefined);
  }
});

Deno.test("every model of the main vendors has a price", () => {
  for (const providerId of ["anthropic", "openai", "google", "cursor"]) {
    for (const { id } of findProvider({ providerId })!.models) assert.ok(priceOf(id, CALL) >= 0, id);
  }
});

Deno.test("a sum of calls is not priced as one call with a very long context", () => {
  const total = { input: 8_000_000, cached: 0, output: 0 };
  assert.equal(spent(new Spending().addRest("gemini-2.5-pro", total)), "~$10.0000 for 8000000");
});

Deno.test("one estimate makes the whole an estimate", () => {
  const spending = new Spending();
  assert.equal(spent(spending.addCall("gpt-5", CALL, 1)), "$1.0000 for 89000");
  spending.addCall("gpt-5", CALL);
  assert.equal(spent(spending.addCall("gpt-5", CALL, 1)), "~$2.0300 for 267000");
});

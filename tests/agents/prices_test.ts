import assert from "node:assert/strict";
import { findProvider } from "@pydantic/genai-prices";
import { loadPrices, priceOf } from "../../lib/agents/prices.ts";
import { Spending } from "../../lib/agents/spending.ts";
import { spent } from "./replay.ts";

await loadPrices();

const CALL = { input: 8_000, cached: 80_000, output: 1_000 };

Deno.test("input, cached input and output each have their price, however the model is spelt", () => {
  for (const model of ["gpt-5", "GPT 5", "openrouter/openai/gpt-5"]) {
    assert.equal(priceOf(model, CALL).toFixed(4), "0.0300", model);
  }
});

Deno.test("an unknown model costs as much as its vendor's dearest for agents, and no less without a vendor", () => {
  const vendors = { "gpt-99": "gpt-5.5", "gemini-99": "gemini-2.5-pro", "claude-99": "claude-opus-4-1" };
  for (const [unknown, known] of Object.entries(vendors)) {
    assert.ok(priceOf(unknown, CALL) >= priceOf(known, CALL), unknown);
    for (const nameless of ["Auto", undefined]) assert.ok(priceOf(nameless, CALL) >= priceOf(unknown, CALL));
  }
  assert.ok(priceOf("gpt-99", CALL) < priceOf("o1-pro", CALL));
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

import assert from "node:assert/strict";
import { AcpUpdates } from "../../lib/agents/acp_updates.ts";
import { priceOf } from "../../lib/agents/prices.ts";
import { only, texts } from "./replay.ts";

const MESSAGES: [string, (string | undefined)[], string[]][] = [
  ["one id", ["a", "a", "a"], ["012"]],
  ["no id", [undefined, undefined, undefined], ["012"]],
  ["a new id", ["a", "a", "b"], ["01", "2"]],
  ["an id on the first piece alone", ["a", undefined, "b"], ["01", "2"]],
];

for (const [name, ids, expected] of MESSAGES) {
  Deno.test(`pieces with ${name} make the messages ${expected}`, () => {
    const updates = new AcpUpdates(undefined);
    const events = ids.flatMap((messageId, at) =>
      updates.read({ sessionUpdate: "agent_message_chunk", messageId, content: { text: String(at) } })
    );
    assert.deepEqual(texts([...events, ...updates.rest()]), expected);
  });
}

// Each agent has read 500 tokens from the cache, written 200 to it, sent 100 more, thought 30 and said 4.
const USAGES: [string, number, number][] = [
  ["keeps every kind apart", 100, 4],
  ["counts the cache as input", 800, 4],
  ["counts thoughts as output", 100, 34],
  ["does both", 800, 34],
];

for (const [name, inputTokens, outputTokens] of USAGES) {
  Deno.test(`each token counts once for an agent that ${name}`, () => {
    const parts = { cachedReadTokens: 500, cachedWriteTokens: 200, thoughtTokens: 30, totalTokens: 834 };
    const model = "claude-haiku-4-5";
    const [cost] = only(new AcpUpdates(model).total({ usage: { ...parts, inputTokens, outputTokens } }), "cost");
    assert.equal(cost.tokens, 834);
    assert.equal(cost.usd.toFixed(9), priceOf(model, { input: 300, cached: 500, output: 34 }).toFixed(9));
  });
}

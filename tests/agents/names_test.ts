import assert from "node:assert/strict";
import { AGENT_NAMES } from "../../lib/agents/names.ts";
import { AGENTS } from "../../lib/agents/registry.ts";

Deno.test("the names that --agent takes are those of the registry", () => {
  assert.deepEqual(AGENT_NAMES, AGENTS.map(({ name }) => name));
});

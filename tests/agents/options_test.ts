import assert from "node:assert/strict";
import type { AgentOptions } from "../../lib/agents/agent.ts";
import { commandAgent } from "../../lib/agents/command.ts";
import { AGENTS } from "../../lib/agents/registry.ts";
import { launch } from "./replay.ts";

const ALL = [...AGENTS, commandAgent("true")];
/** They resume no session, and get the prompt only once they have opened one. */
const OVER_ACP = ["copilot", "qwen"];

const SUPPORT: [AgentOptions, string][] = [
  [{}, "claude cursor codex pi opencode gemini copilot qwen command"],
  [{ model: "m" }, "claude cursor codex pi opencode gemini copilot qwen"],
  [{ model: "m", provider: "p" }, "codex pi opencode"],
  [{ provider: "p" }, "codex pi"],
  [{ models: "a:high,b:low" }, "pi"],
  [{ thinking: "high" }, "claude codex pi opencode"],
  [{ thinking: "a-variant" }, "codex opencode"],
  [{ subagent: "reviewer" }, "claude opencode"],
  [{ tools: ["read"] }, "claude codex pi opencode"],
  [{ tools: [] }, "claude pi opencode"],
  [{ tools: ["read", "bash"] }, "claude pi opencode"],
  [{ tools: ["read", "edit"] }, "claude pi"],
  [{ tools: ["Write", "Bash(git *)"] }, "claude"],
];

for (const [options, expected] of SUPPORT) {
  Deno.test(`${JSON.stringify(options)} is honoured by ${expected}, and refused by the rest`, () => {
    const accepting = ALL.filter((agent) => agent.refuse(options) === undefined);
    assert.equal(accepting.map(({ name }) => name).join(" "), expected);
    for (const agent of accepting) {
      for (const option of Object.keys(options)) {
        const started = (request: AgentOptions) => [launch(agent, request).args, launch(agent, request).env];
        assert.notDeepEqual(started(options), started({ ...options, [option]: undefined }), `${agent.name}: ${option}`);
      }
    }
  });
}

Deno.test("a model or a session id that starts with a dash stays a value", () => {
  for (const agent of AGENTS) {
    const started = launch(agent, { model: "--evil", session: { id: "--worse", usd: 0, tokens: 0 } });
    const args = [...started.args, ...started.lastArgs ?? []];
    for (const value of ["--evil", ...OVER_ACP.includes(agent.name) ? [] : ["--worse"]]) {
      const at = args.findIndex((arg) => arg.endsWith(value));
      const takesNext = agent.name === "pi" ? ["--model", "--session"] : ["--"];
      assert.ok(/^--[\w-]+=/.test(args[at]) || takesNext.includes(args[at - 1]), `${agent.name}: ${value}`);
    }
  }
});

Deno.test("the prompt goes on standard input, and the agents that steer can take a message", () => {
  for (const agent of ALL) {
    const { args, input, message } = launch(agent, { prompt: "Secret plan" });
    assert.equal(input.includes("Secret plan"), !OVER_ACP.includes(agent.name), agent.name);
    assert.ok(!args.join().includes("Secret plan"), agent.name);
    assert.equal(message !== undefined, ["claude", "pi"].includes(agent.name), agent.name);
  }
});

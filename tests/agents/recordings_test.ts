import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { AGENTS } from "../../lib/agents/registry.ts";
import { failure, only, outcome, RECORDINGS, replay } from "./replay.ts";

/** By agent and outcome. An "open" turn was cut off, or is left to the idle timeout. */
const EXPECTED: Record<string, Record<string, string>> = {
  claude: {
    end: `success recommended bash-fail denied perm-patterns subagent nobg-subagent long-tool inject inject-late
      interrupt sigint http-429-recovers limit-warning limit-overage resume compact-window`,
    transient: "http-429 http-429-oauth http-529 connection-refused stream-error",
    fatal: "http-401 not-logged-in low-credit http-404-model skip-root",
    usage_limit: "limit-five-hour",
    overflow: "prompt-too-long",
    budget: "max-budget",
    lost_session: "resume-unknown",
    other: "max-turns",
    open: "sigterm",
  },
  codex: {
    end: "success shell-fail rate-limit-recovers readonly repeat resume",
    transient: "rate-limit",
    fatal: "auth quota",
    usage_limit: "usage-limit usage-limit-days",
    overflow: "overflow",
  },
  pi: {
    end: "success shell-fail rate-limit-recovers overflow-compacts readonly repeat resume rpc-steer",
    transient: "rate-limit",
    fatal: "auth quota bad-model",
    usage_limit: "usage-limit subscription-limit",
    // In overflow-recovers the server would have answered again, but pi had too little history to compact.
    overflow: "overflow overflow-recovers",
  },
  opencode: {
    end: "success shell-fail rate-limit-recovers overflow-recovers readonly repeat resume",
    transient: "rate-limit",
    fatal: "auth quota",
    usage_limit: "usage-limit-logs",
    overflow: "overflow",
    // Recorded without --print-logs: both streams are empty.
    open: "usage-limit",
  },
  gemini: {
    end: "success shell-fail rate-limit-recovers readonly repeat resume",
    fatal: "auth untrusted",
    usage_limit: "usage-limit",
    overflow: "overflow",
    open: "rate-limit",
  },
};

for (const agent of AGENTS.filter(({ name }) => name in EXPECTED)) {
  const cases = Object.entries(EXPECTED[agent.name])
    .flatMap(([expected, names]) => names.split(/\s+/).map((name) => ({ name, expected })));

  Deno.test(`every recording of ${agent.name} has an expected outcome`, () => {
    const files = readdirSync(`${RECORDINGS}/${agent.name}`).filter((file) => file.endsWith(".jsonl"));
    assert.deepEqual(cases.map(({ name }) => `${name}.jsonl`).sort(), files.sort());
  });

  for (const { name, expected } of cases) {
    Deno.test(`${agent.name}/${name}: ${expected}`, () => {
      const events = replay(agent, name);
      assert.equal(outcome(events), expected);
      assert.deepEqual(only(events, "skipped"), []);
      assert.equal(only(events, "busy").at(-1)?.tools ?? 0, 0);
      if (expected === "end") {
        assert.equal(failure(events), undefined);
        // In rpc mode pi names its session only when asked, which this recording did not.
        if (name !== "rpc-steer") assert.ok(only(events, "session")[0].id);
      }
    });
  }
}

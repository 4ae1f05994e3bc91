import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import type { Agent } from "../../lib/agents/agent.ts";
import { CodexLog } from "../../lib/agents/codex_log.ts";
import { commandAgent } from "../../lib/agents/command.ts";
import { AGENTS } from "../../lib/agents/registry.ts";
import { CURSOR_STREAM } from "./cursor_stream.ts";
import { feed, launch, recording, RECORDINGS, type Run, run } from "./replay.ts";

const SETTINGS = { seed: 1, numRuns: 300 };
/** A value that cannot be turned into a string is among them, because JSON can make one. */
const ODD_VALUES: unknown[] = [null, true, -1, 1e308, "", "constructor", [], [null], {}, { toString: 0 }];

function runsOf({ name }: Agent): Run[] {
  if (name === "cursor" || name === "command") return [run(CURSOR_STREAM)];
  const files = readdirSync(`${RECORDINGS}/${name}`).filter((file) => file.endsWith(".jsonl")).sort();
  return files.map((file) => recording(name, file.replace(".jsonl", "")));
}

/** Replaces about one value in twelve, at any depth. */
function mutate(line: string, dice: Iterator<number>): string {
  return JSON.stringify(JSON.parse(line, (_key, value) => {
    const roll = dice.next().value;
    return roll < ODD_VALUES.length ? ODD_VALUES[roll] : value;
  }));
}

function assertDecodes(agent: Agent, made: Run): void {
  const log = new CodexLog(0, undefined);
  const fromLog = agent.name === "codex" ? made.lines.flatMap((line) => log.decode(line)) : [];
  const events = [...feed(launch(agent), made), ...fromLog];
  for (const event of events) {
    for (const [field, value] of Object.entries(event.type === "failure" ? event.failure : event)) {
      const sound = typeof value === "number" ? value >= 0 && value < Infinity : typeof value !== "object";
      assert.ok(sound, `${event.type}.${field} is ${JSON.stringify(value)}`);
    }
  }
}

for (const agent of [...AGENTS, commandAgent("true")]) {
  Deno.test(`${agent.name} decodes any text and any JSON`, () => {
    const lines = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.json()));
    fc.assert(
      fc.property(lines, fc.option(fc.nat(255)), fc.string(), (lines, code, stderr) => {
        assertDecodes(agent, { lines, code, stderr });
      }),
      SETTINGS,
    );
  });

  Deno.test(`${agent.name} decodes its stream with values of the wrong type in it`, () => {
    const dice = fc.infiniteStream(fc.noBias(fc.nat(ODD_VALUES.length * 12)));
    fc.assert(
      fc.property(fc.constantFrom(...runsOf(agent)), dice, (original, dice) => {
        assertDecodes(agent, { ...original, lines: original.lines.map((line) => mutate(line, dice)) });
      }),
      SETTINGS,
    );
  });
}

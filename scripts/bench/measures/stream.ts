import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { formatCount } from "../../../lib/core/text/format.ts";
import { shellQuote } from "../../../lib/core/text/plain_text.ts";
import { ACTIVITY_LOG } from "../../../lib/store/paths.ts";
import { readText } from "../../../lib/system/files.ts";
import { EDIT, tick } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { EVENTS_PER_TURN, SHELL_BYTES_PER_TURN, turns } from "../claude_events.ts";
import { expectLoggedBytes, ONE_BOX, ralphLoop, runPeer, SIGN_OFF } from "../loops.ts";
import { Project, type Weighed } from "../project.ts";
import { atLeast, figure, megabytes, type Row, times, under, type Unit } from "../rows.ts";
import { race, ratio } from "../statistics.ts";

const EVENTS = 300_000;
const TURNS = EVENTS / EVENTS_PER_TURN;
/** The agent's first event, its last words and its result. */
const FRAME_EVENTS = 3;

const rate: Unit = (ms) => `${formatCount(EVENTS / ms * 1000)} events/s`;

function streamFile({ root }: Bench): string {
  const path = join(root, "stream.jsonl");
  if (!fs.existsSync(path)) fs.writeFileSync(path, turns(TURNS));
  return path;
}

function streaming(bench: Bench, repeats = 1): Project {
  const replays = Array<string>(repeats).fill(`cat ${shellQuote(streamFile(bench))}`);
  return new Project(bench, ONE_BOX).agent(...replays, SIGN_OFF, EDIT, tick());
}

async function throughRalph(bench: Bench, repeats = 1): Promise<Weighed> {
  const project = streaming(bench, repeats);
  const timed = await project.weigh(0, ralphLoop(project, 1));
  project.launches(1);
  await project.expectReport({ exit_reason: "plan_complete", iterations: 1, rotations: 0, cost_usd: 0.25 });
  // The log rotates, so its totals vouch for the whole stream, and its lines for the part that is kept.
  expectLoggedBytes(project, "shell", repeats * TURNS * SHELL_BYTES_PER_TURN);
  const log = (readText(project.path(`${ACTIVITY_LOG}.1`)) ?? "") + project.read(ACTIVITY_LOG);
  const reads = [...log.matchAll(/READ src\/module_(\d+)/g)].map(([, turn]) => Number(turn));
  assert.ok(reads.length >= TURNS / 3, `The log has only ${reads.length} reads.`);
  assert.ok(reads.toReversed().every((turn, back) => turn === TURNS - back % TURNS), "The log has missed a read.");
  return timed;
}

async function throughBareParse(bench: Bench): Promise<number> {
  const { ms, stdout } = await streaming(bench).run(0, ["bun", join(import.meta.dirname!, "../bare_parse.ts")]);
  assert.equal(Number(stdout), EVENTS + FRAME_EVENTS);
  return ms;
}

export async function stream(bench: Bench): Promise<Row[]> {
  const { ralph, bare, peer } = await race(bench.runs, {
    ralph: async () => (await throughRalph(bench)).ms,
    bare: () => throughBareParse(bench),
    peer: bench.peer && (async () => (await runPeer(streaming(bench), 1)).ms),
  });
  return [
    figure("Stream of 300,000 events, logs on: ralph", ralph, rate),
    figure("Stream: bare parse loop", bare, rate),
    figure("Stream: ralphy", peer, rate),
    atLeast("Stream: ralph's rate to ralphy's", ratio(peer, ralph), times, 3),
  ];
}

export async function memory(bench: Bench): Promise<Row[]> {
  const { ralph } = await race(bench.runs, { ralph: async () => (await throughRalph(bench)).peak });
  const longer = await throughRalph(bench, 10);
  const peer = bench.peer && await runPeer(streaming(bench), 1);
  return [
    under("Peak memory, 300,000 events", ralph, megabytes, 100),
    under("Peak memory, 3,000,000 events", longer.peak, megabytes, 100),
    figure("Peak memory, 300,000 events: ralphy", peer?.peak, megabytes),
  ];
}

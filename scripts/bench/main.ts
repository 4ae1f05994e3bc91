import { rmSync } from "node:fs";
import os from "node:os";
import { resolve } from "node:path";
import process from "node:process";
import { Argument, Command, InvalidArgumentError } from "commander";
import { messageOf } from "../../lib/core/user_error.ts";
import type { Bench, Measure } from "./bench.ts";
import { boxes } from "./measures/boxes.ts";
import { crowd } from "./measures/crowd.ts";
import { endurance } from "./measures/endurance.ts";
import { gap } from "./measures/gap.ts";
import { largeRepository } from "./measures/large_repository.ts";
import { longLine } from "./measures/long_line.ts";
import { monitor } from "./measures/monitor.ts";
import { cheapNight, night } from "./measures/night.ts";
import { page } from "./measures/page.ts";
import { parallelNight } from "./measures/parallel_night.ts";
import { proof } from "./measures/proof.ts";
import { proofCost } from "./measures/proof_cost.ts";
import { record } from "./measures/record.ts";
import { startup } from "./measures/startup.ts";
import { memory, stream } from "./measures/stream.ts";
import { markdownTable, type Row } from "./rows.ts";
import { openBench } from "./set_up.ts";

const MEASURES: Record<string, Measure> = {
  night,
  "cheap-night": cheapNight,
  "parallel-night": parallelNight,
  stream,
  memory,
  "long-line": longLine,
  gap,
  "large-gap": largeRepository,
  proof,
  "proof-cost": proofCost,
  page,
  startup,
  record,
  endurance,
  boxes,
  monitor,
  crowd,
};

function parseRuns(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

function describeMachine(): string {
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  const load = `load average ${os.loadavg()[0].toFixed(1)} at the start`;
  return `${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${memory}, Linux ${os.release()}, ${load}.`;
}

/** A measure whose runs did not do their work gives no figures. */
async function take(name: string, bench: Bench): Promise<Row[]> {
  const started = performance.now();
  try {
    return await MEASURES[name](bench);
  } catch (error) {
    console.error(messageOf(error));
    process.exitCode = 1;
    return [{ measure: name, result: "failed: see the error above", target: "a valid run", met: false }];
  } finally {
    console.error(`${name} took ${Math.round((performance.now() - started) / 1000)} s`);
  }
}

async function run(names: string[], { peer, runs }: { peer?: boolean; runs: number }): Promise<void> {
  const machine = describeMachine();
  const bench = openBench(resolve("dist/ralph"), runs, peer ? process.env.RALPH_BENCH_PEER : undefined);
  const clearUp = (): void => rmSync(bench.root, { recursive: true, force: true, maxRetries: 10 });
  process.on("exit", clearUp).on("SIGINT", () => process.exit(130));
  const rows: Row[] = [];
  for (const name of names.length > 0 ? names : Object.keys(MEASURES)) rows.push(...await take(name, bench));
  console.log(`${machine}\n\n${markdownTable(rows)}`);
}

await new Command("scripts/bench.sh")
  .addArgument(new Argument("[measures...]", "what to measure; all by default").choices(Object.keys(MEASURES)))
  .option("--peer", "also run ralphy-cli, which some targets are relative to")
  .option("--runs <count>", "how often each repeated run is repeated", parseRuns, 3)
  .action(run)
  .parseAsync()
  .catch((error) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { plainText, shellQuote } from "../../../lib/core/text/plain_text.ts";
import { EDIT, print, tick } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { say, turns } from "../claude_events.ts";
import { ONE_BOX, ralphLoop } from "../loops.ts";
import { Project } from "../project.ts";
import { type Row, under, type Unit } from "../rows.ts";

const SETTLE_MS = 2000;
const WATCH_MS = 10_000;
const PATIENCE_MS = 30_000;
/** Linux counts CPU time in hundredths of a second. */
const TICK_MS = 10;

const share: Unit = (percent) => `${percent.toFixed(1)}% of a core`;

/** User and system time, of all its threads and of any children that it ran. */
function cpuMs(pid: string): number {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
}

class MonitorOnTerminal {
  private readonly terminal;
  private readonly closed: Promise<unknown[]>;
  private output = "";

  constructor(private readonly project: Project) {
    const command = `stty cols 200 rows 50; echo $$ > ../monitor.pid; exec ${shellQuote(project.bench.ralph)} monitor`;
    const env = { ...project.env, TERM: "xterm-256color" };
    this.terminal = spawn("script", ["-qefc", command, "/dev/null"], { cwd: project.dir, env });
    this.terminal.stdout.setEncoding("utf8").on("data", (text: string) => this.output += text);
    this.terminal.stdin.on("error", () => {});
    this.closed = once(this.terminal, "close");
  }

  async shows(words: string): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!plainText(this.output).includes(words)) {
      const mayYet = this.terminal.exitCode === null && Date.now() < deadline;
      assert.ok(mayYet, `The monitor never showed "${words}":\n${plainText(this.output).slice(-500)}`);
      await sleep(100);
    }
  }

  async percentOfCore(): Promise<number> {
    const pid = this.project.read("../monitor.pid").trim();
    assert.equal(fs.realpathSync(`/proc/${pid}/exe`), fs.realpathSync(this.project.bench.ralph));
    const [cpuBefore, started] = [cpuMs(pid), performance.now()];
    await sleep(WATCH_MS);
    return 100 * (cpuMs(pid) - cpuBefore) / (performance.now() - started);
  }

  async close(): Promise<void> {
    this.terminal.kill();
    await this.closed;
  }
}

export async function monitor(bench: Bench): Promise<Row[]> {
  const project = new Project(bench, ONE_BOX);
  project.write({ "../turns": turns(5000) });
  const silence = 'until [ -e "$SIDE/wake" ]; do sleep 0.2; done';
  project.agent('cat "$SIDE/turns"', print(say("Falling silent.")), silence, print(say("Awake again.")), EDIT, tick());
  const screen = new MonitorOnTerminal(project);

  async function watch(): Promise<number> {
    await screen.shows("Falling silent.");
    await sleep(SETTLE_MS);
    return await screen.percentOfCore();
  }

  try {
    const watching = watch().finally(() => project.write({ "../wake": "" }));
    const [percent] = await Promise.all([watching, project.run(0, ralphLoop(project, 1))]);
    // A monitor that had hung would be cheap too.
    await screen.shows("Awake again.");
    return [under("Monitor at 200x50, while the agent is silent", percent, share, 1)];
  } finally {
    await screen.close();
  }
}

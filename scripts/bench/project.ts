import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Report } from "../../lib/core/record/report.ts";
import { lastLines } from "../../lib/core/text/plain_text.ts";
import { agentProgram, type Launch, parseLaunches } from "./agent.ts";
import { type Bench, MEGABYTE } from "./bench.ts";

export interface Timed {
  ms: number;
  stdout: string;
}

export interface Weighed extends Timed {
  /** The peak resident size, in MB, of the largest process in its tree. */
  peak: number;
}

/** The shell holds the clock, since starting a process from here would add milliseconds to every figure. */
const STOPWATCH = 'start=$EPOCHREALTIME; "$@"; code=$?; printf "\\n%s %s" "$start" "$EPOCHREALTIME" >&2; exit $code';

export const openBoxes = (count: number): string =>
  Array.from({ length: count }, (_, index) => `- [ ] Task ${index + 1}\n`).join("");

/** A git repository with a scripted `claude` of its own. */
export class Project {
  readonly dir: string;
  /** A folder beside the repository: $SIDE to the agent. */
  readonly side: string;
  readonly env: Record<string, string>;

  constructor(readonly bench: Bench, files: Record<string, string>) {
    this.side = fs.mkdtempSync(join(bench.root, "run-"));
    this.dir = join(this.side, "project");
    this.env = { ...bench.env, PATH: `${this.side}:${bench.env.PATH}`, SIDE: this.side };
    this.write({ "work.txt": "" });
    this.git("init", "-q", "-b", "main");
    this.commit(files);
  }

  path(path: string): string {
    return resolve(this.dir, path);
  }

  read(path: string): string {
    return fs.readFileSync(this.path(path), "utf8");
  }

  write(files: Record<string, string>): void {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(path)), { recursive: true });
      fs.writeFileSync(this.path(path), content);
    }
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.dir, env: this.env, encoding: "utf8", maxBuffer: Infinity });
  }

  commit(files: Record<string, string>): void {
    this.write(files);
    this.git("add", "-A");
    this.git("commit", "-qm", "Set the task", "--allow-empty");
  }

  /** Gives the agent these lines of bash to run, and forgets its earlier launches. */
  agent(...steps: string[]): this {
    fs.writeFileSync(join(this.side, "claude"), agentProgram(steps), { mode: 0o755 });
    this.write({ "../launches": "" });
    return this;
  }

  /** Checks that the agent ran to its end exactly this often. */
  launches(expected: number): Launch[] {
    const launches = parseLaunches(this.read("../launches"));
    assert.equal(launches.length, expected, `The agent finished ${launches.length} times, not ${expected}.`);
    return launches;
  }

  /** Times a command, and checks its exit code. */
  async run(expectedCode: number, argv: string[]): Promise<Timed> {
    const options = { cwd: this.dir, env: this.env };
    const child = spawn("bash", ["--norc", "-c", STOPWATCH, "bash", ...argv], options);
    child.stdin.end();
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    assert.ok(code === expectedCode, `${argv.join(" ")} exited ${code}:\n${lastLines(stdout + stderr, 20)}`);
    const [start, end] = lastLines(stderr, 1).split(" ").map(Number);
    return { ms: (end - start) * 1000, stdout };
  }

  /** Like `run`, under GNU time. */
  async weigh(expectedCode: number, argv: string[]): Promise<Weighed> {
    const timed = await this.run(expectedCode, ["time", "-f", "%M", "-o", "../peak", ...argv]);
    return { ...timed, peak: Number(lastLines(this.read("../peak"), 1)) * 1024 / MEGABYTE };
  }

  /** Checks ralph's own account of its last run. */
  async expectReport(expected: Partial<Report>): Promise<Report> {
    const report: Report = JSON.parse((await this.run(0, [this.bench.ralph, "report", "--json"])).stdout);
    const keys = Object.keys(expected) as (keyof Report)[];
    assert.deepEqual(Object.fromEntries(keys.map((key) => [key, report[key]])), expected);
    return report;
  }
}

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { StopReason } from "../../lib/core/loop/stop.ts";
import type { Status } from "../../lib/core/record/status.ts";
import { parseJson } from "../../lib/core/text/json_text.ts";
import { lockHolder } from "../../lib/system/lock.ts";
import { processStart } from "../../lib/system/process_table.ts";
import { sendSignal } from "../../lib/system/process_tree.ts";
import { which } from "../../lib/system/which.ts";
import { agentProgram, type Script } from "./scripted_agent.ts";
import { until } from "./until.ts";

export const ROOT = resolve(import.meta.dirname!, "../..");
export const RALPH = join(ROOT, "dist/ralph");

/** All that is on a test's PATH, so that no agent on the machine can be reached. */
const TOOLS = "git sh awk cat chmod cp env grep head ls mkdir mv rm sed sleep tail touch tr wc".split(" ");

const GIT_CONFIG = `[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
`;

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Both streams. */
  output: string;
  lastLine: string;
}

export interface StartOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string;
}

export const isRunning = (pid: number) => processStart(pid) !== undefined;

export const boxes = (...names: string[]) => names.map((name) => `- [ ] ${name}\n`).join("");

export const taskText = (check: string | undefined, ...names: string[]) =>
  `${check ? `---\ntest_command: ${JSON.stringify(check)}\n---\n` : ""}# Task\n\n${boxes(...names)}`;

/** A project with its own HOME, PATH and environment, in a temporary folder. Paths start at the project. */
export class TestProject {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ralph-test-")));
  /** Shells split such a name, and git quotes it. */
  dir = join(this.root, "my café");
  home = join(this.root, "home");
  bin = join(this.root, "bin");
  /** $AGENT to a scripted agent. */
  agentDir = join(this.root, "agent");
  /** Waits after a failure are short, unless a test sets them back. */
  env: Record<string, string> = { HOME: this.home, PATH: this.bin, TMPDIR: this.root, RALPH_BACKOFF_BASE: "10ms" };
  private cleanUps: (() => unknown)[] = [];

  constructor() {
    for (const folder of [this.dir, this.home, this.bin, join(this.agentDir, "launches")]) {
      fs.mkdirSync(folder, { recursive: true });
    }
    fs.writeFileSync(join(this.home, ".gitconfig"), GIT_CONFIG);
    this.link(...TOOLS);
  }

  /** Puts programs of this machine on the PATH. */
  link(...tools: string[]) {
    for (const tool of tools) {
      fs.symlinkSync(which(tool) ?? assert.fail(`The tests need ${tool}.`), join(this.bin, tool));
    }
  }

  /** Puts a script on the PATH. */
  program(name: string, text: string) {
    fs.rmSync(join(this.bin, name), { force: true });
    fs.writeFileSync(join(this.bin, name), text, { mode: 0o755 });
  }

  path = (path: string) => resolve(this.dir, path);
  exists = (path: string) => fs.existsSync(this.path(path));
  read = (path: string) => fs.readFileSync(this.path(path), "utf8");
  /** Empty while there is no such file. */
  peek = (path: string) => this.exists(path) ? this.read(path) : "";
  json = (path: string) => JSON.parse(this.read(path));

  write(files: Record<string, string | Uint8Array>) {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(path)), { recursive: true });
      fs.writeFileSync(this.path(path), content);
    }
  }

  git(...args: string[]) {
    return execFileSync(join(this.bin, "git"), args, { cwd: this.dir, env: this.env, encoding: "utf8", stdio: "pipe" })
      .trim();
  }

  /** Writes files and commits everything, making the repository if need be. */
  commit(files: Record<string, string | Uint8Array> = {}) {
    this.write(files);
    if (!this.exists(".git")) this.git("init", "-q");
    this.git("add", "-A");
    this.git("commit", "-qm", "by the user", "--allow-empty");
  }

  /** Commits a RALPH_TASK.md. */
  task(check: string | undefined, ...names: string[]) {
    this.commit({ "RALPH_TASK.md": taskText(check, ...names) });
  }

  /** Makes a bare repository as origin, pushes main to it, and returns its path. */
  remote() {
    const path = join(this.root, "remote.git");
    this.git("init", "-q", "--bare", path);
    this.git("remote", "add", "origin", path);
    this.git("push", "-qu", "origin", "main");
    return path;
  }

  hook(name: string, script: string) {
    fs.mkdirSync(this.path(".git/hooks"), { recursive: true });
    fs.writeFileSync(this.path(`.git/hooks/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  /** Commits a submodule `sub` that holds the file `lib`. */
  submodule() {
    const path = join(this.root, "sub");
    this.write({ [join(path, "lib")]: "old\n" });
    for (const args of [["init", "-q"], ["add", "lib"], ["commit", "-qm", "lib"]]) this.git("-C", path, ...args);
    this.link("basename", "uname");
    this.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", path, "sub");
    this.commit();
  }

  /** Installs a scripted `claude`. Launch N follows the Nth script, and the last one repeats. */
  claude(...scripts: Script[]) {
    this.program("claude", agentProgram(this.agentDir, scripts, false));
  }

  /** Like `claude`, for an agent that prints plain text. Returns the flags that choose it. */
  plainAgent(...scripts: Script[]) {
    this.program("plain-agent", agentProgram(this.agentDir, scripts, true));
    return ["--agent-command", "plain-agent"];
  }

  get launches() {
    return fs.readdirSync(join(this.agentDir, "launches")).length;
  }

  prompt(launch: number): string {
    const text = this.read(`${this.agentDir}/launches/${launch}/prompt`);
    return text.startsWith('{"type":"user"') ? JSON.parse(text).message.content : text;
  }

  args = (launch: number) => this.read(`${this.agentDir}/launches/${launch}/args`).trimEnd().split("\n");
  agentPid = (launch: number) => Number(this.read(`${this.agentDir}/launches/${launch}/pid`));

  /** Waits for a file in $AGENT, such as the step `reach` writes, and returns the pid in it. */
  reached = (name: string) => until(() => Number(this.peek(join(this.agentDir, name))), `the agent to reach "${name}"`);
  release = (name: string) => this.write({ [join(this.agentDir, name)]: "" });

  /** Starts any program in the project. It is ended with the test. */
  spawn(argv: string[], { env, cwd = ".", input }: StartOptions = {}) {
    const child = spawn(argv[0], argv.slice(1), { cwd: this.path(cwd), env: { ...this.env, ...env } });
    const seen = { stdout: "", stderr: "", output: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        seen[stream] += text;
        seen.output += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    let ended = false;
    const finished = new Promise<Outcome>((done, fail) => {
      const limit = setTimeout(() => fail(new Error(`${argv.join(" ")} did not end:\n${seen.output}`)), 240_000);
      child.on("error", fail).on("close", (code) => {
        ended = true;
        clearTimeout(limit);
        done({ code, ...seen, lastLine: seen.stdout.trimEnd().split("\n").at(-1)! });
      });
    });
    this.defer(async () => {
      if (ended) return;
      child.kill("SIGKILL");
      await finished.catch(() => {});
    });
    // After `child.kill`, Deno reports the signal in place of the exit code.
    const kill = (signal: NodeJS.Signals) => ended || sendSignal(child.pid!, signal);
    const printed = (pattern: RegExp) => until(() => pattern.test(seen.output), () => `${pattern} in:\n${seen.output}`);
    return { pid: child.pid!, kill, seen, printed, finished };
  }

  start = (args: string[] = [], options?: StartOptions) => this.spawn([RALPH, ...args], options);

  /** Runs ralph to its end, and checks how it ended. Many stops share exit code 1, so a run's must be named. */
  async ralph(expected: number | StopReason, args: string[] = [], options?: StartOptions) {
    const run = this.start(args, options);
    const outcome = await run.finished;
    const status = parseJson(this.peek(join(options?.cwd ?? ".", ".ralph/status.json"))) as Status | undefined;
    const reason = status?.pid === run.pid ? status.exit_reason : null;
    const ended = outcome.code === 1 && reason ? reason : outcome.code;
    assert.equal(ended, expected, `ralph ${args.join(" ")} ended ${ended}, not ${expected}:\n${outcome.output}`);
    return outcome;
  }

  /** Runs ralph until its agent reaches "ready", and ends it there. */
  async cutShort(signal: NodeJS.Signals, args: string[] = []) {
    const run = this.start(args);
    await this.reached("ready");
    run.kill(signal);
    return await run.finished;
  }

  status = async (options?: StartOptions) => JSON.parse((await this.ralph(0, ["--status"], options)).stdout);
  report = async (options?: StartOptions) => JSON.parse((await this.ralph(0, ["report", "--json"], options)).stdout);

  defer(cleanUp: () => unknown) {
    this.cleanUps.unshift(cleanUp);
  }

  async close() {
    while (this.cleanUps.length > 0) await this.cleanUps.shift()!();
    // A ralph whose terminal has just been closed is still saving its state.
    await until(() => !lockHolder(this.path(".git/ralph/root/run.lock")));
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** A test of the compiled binary, in a project of its own. */
export function scenario(name: string, body: (project: TestProject) => unknown) {
  Deno.test({ name, sanitizeOps: false, sanitizeResources: false }, async () => {
    const project = new TestProject();
    try {
      await body(project);
    } finally {
      await project.close();
    }
  });
}

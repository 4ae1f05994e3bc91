import { accessSync, constants, existsSync } from "node:fs";
import { join, relative } from "node:path";
import { gistOf } from "../core/checks/failure_lines.ts";
import { refusalAdvice, sandboxDoubt } from "../core/checks/refused_write.ts";
import { tally } from "../core/tasks/box.ts";
import { SECOND } from "../core/text/duration.ts";
import { oneLine } from "../core/text/plain_text.ts";
import { UserError } from "../core/user_error.ts";
import { chooseAgents } from "../store/agent_choice.ts";
import { CircuitStore } from "../store/circuit_store.ts";
import { findWork, type FoundWork, refuseTemplate } from "../store/find_work.ts";
import { PROMPT_DEFAULTS } from "../store/kind_defaults.ts";
import { RALPH_DIR } from "../store/paths.ts";
import type { Project } from "../store/project.ts";
import { confining, describeSandbox, openSandbox, Sandbox } from "../store/sandbox.ts";
import type { Flags } from "../store/setting_sources.ts";
import { type Config, readConfig } from "../store/settings.ts";
import { describeProblem, loadTaskFile } from "../store/task_file.ts";
import { tryCheck } from "../store/try_check.ts";
import { runCommand } from "../system/command.ts";
import { isFolder } from "../system/files.ts";
import { which } from "../system/which.ts";
import { tryCopy } from "./doctor_copies.ts";
import { describeLimit, describeSleep } from "./doctor_night.ts";
import { assertGitVersion } from "./git_version.ts";
import { gitKnowsUser, NO_IDENTITY } from "./identity.ts";

export interface Finding {
  item: string;
  /** A warning does not keep a loop from running. */
  state: "ok" | "warn" | "fail";
  /** What was found, and how to fix it. */
  text: string;
}

type Verdict = Omit<Finding, "item">;

const ok = (text: string): Verdict => ({ state: "ok", text });
const warn = (text: string): Verdict => ({ state: "warn", text });
const fail = (text: string): Verdict => ({ state: "fail", text });

async function examine(item: string, look: () => Verdict | Promise<Verdict>): Promise<Finding> {
  try {
    return { item, ...await look() };
  } catch (error) {
    if (error instanceof UserError) return { item, ...fail(error.message) };
    throw error;
  }
}

async function agent({ settings, input }: Config): Promise<Verdict> {
  const [{ agent, command }] = chooseAgents(settings);
  if (settings.agentCommand) return ok(`your own command, not run here: ${settings.agentCommand}`);
  const { exitCode, output } = await runCommand([...command, "--version"], {
    cwd: input.project.dir,
    timeout: 20 * SECOND,
  });
  if (exitCode === 0) return ok(`${agent.name} ${oneLine(output.trim(), 60)} (${command[0]})`);
  return fail(`\`${command[0]} --version\` failed: ${oneLine(output)}. Reinstall it: ${agent.install}`);
}

async function git({ dir, repo }: Project, required: boolean): Promise<Verdict> {
  if (repo || required) await assertGitVersion(dir);
  if (repo) return await gitKnowsUser(repo.root) ? ok(`repository at ${repo.root}`) : warn(NO_IDENTITY);
  return (required ? fail : warn)(
    which("git") ? "This is no git repository. Run `git init`." : "git was not found. Install it.",
  );
}

function task(config: Config): Verdict {
  const { dir } = config.input.project;
  const work = findWork(config);
  refuseTemplate(dir, work);
  const circuit = work.promptFile ? new CircuitStore(dir).circuit : undefined;
  if (circuit?.state === "OPEN") {
    return fail(`No agent will start, since ${circuit.reason}. Fix the cause, then run \`ralph --reset-circuit\`.`);
  }
  const { boxes, warnings } = loadTaskFile(work.taskFile);
  const { open, total } = tally(boxes);
  const found = `${relative(dir, work.promptFile ?? work.taskFile)}, with ${open} of ${total} boxes open`;
  return warnings.length > 0
    ? warn([found, ...warnings.map((one) => describeProblem(work.taskFile, one))].join("\n"))
    : ok(found);
}

async function check(config: Config, sandbox: Sandbox | undefined, signal: AbortSignal): Promise<Verdict> {
  if (!config.settings.check) {
    return warn("There is none, so done will not be verified. Add test_command to the front matter, or use --check.");
  }
  const result = await tryCheck(config.settings.check, config, sandbox, signal);
  const { command, passed, exitCode, output, cannotStart } = result;
  if (passed) return ok(`\`${command}\` passes already`);
  const advice = refusalAdvice(result);
  if (advice) return fail(`\`${command}\` fails. ${advice}`);
  if (cannotStart) {
    return warn(`\`${command}\` cannot start: ${cannotStart}. Correct it, unless a box is to create it.`);
  }
  if (exitCode === null) return warn(`\`${command}\` did not finish. A run gives it as long as --check-timeout says.`);
  const failure = `\`${command}\` fails already, so it will hold no tick. ${gistOf(output)}`.trim();
  return warn(sandbox ? `${failure}\n${sandboxDoubt(command)}` : failure);
}

function awake(): Verdict {
  const { staysAwake, text } = describeSleep();
  return (staysAwake ? ok : warn)(text);
}

function config({ errors, warnings }: Config): Verdict {
  if (errors.length > 0) return fail(errors.join("\n"));
  return warnings.length > 0 ? warn(warnings.join("\n")) : ok("valid");
}

function stateFolder({ dir }: Project): Verdict {
  const folder = existsSync(join(dir, RALPH_DIR)) ? join(dir, RALPH_DIR) : dir;
  if (!isFolder(folder)) return fail(`${folder} is a file. Move it away.`);
  try {
    accessSync(folder, constants.W_OK);
    return ok("writable");
  } catch {
    return fail(`${folder} is not writable. Check its owner, its mode and its file system.`);
  }
}

function tool(name: string, neededFor: string): Verdict {
  const path = which(name);
  return path ? ok(path) : warn(`Not found. Install it if you want ${neededFor}.`);
}

function workIfAny(config: Config): FoundWork | undefined {
  try {
    return findWork(config);
  } catch {
    return undefined;
  }
}

/** Looks at all that a run needs. Of the commands that the project's settings name, it runs only the check. */
export function diagnose(project: Project, flags: Flags, signal: AbortSignal): Promise<Finding[]> {
  const input = { project, flags };
  const work = workIfAny(readConfig(input));
  const defaults = work?.promptFile ? PROMPT_DEFAULTS : {};
  const settings = readConfig({ ...input, defaults, work });
  const sandbox = openSandbox(project, settings);
  const checked = examine("check", async () => check(settings, confining(await sandbox), signal));
  const copies = async (): Promise<Verdict> => {
    if (!project.repo) return warn("Without git, no box can be proved in a copy.");
    const passingCheck = (await checked).state === "ok" ? settings.settings.check : undefined;
    const { isFit, text } = await tryCopy(project, settings, await sandbox, passingCheck, signal);
    return (isFit ? ok : warn)(text);
  };
  return Promise.all([
    examine("agent", () => agent(settings)),
    examine("git", () => git(project, settings.settings.requireGit)),
    examine("task", () => task(settings)),
    examine("sandbox", async () => (confining(await sandbox) ? ok : warn)(describeSandbox(await sandbox))),
    checked,
    examine("copies", copies),
    examine("awake", awake),
    examine("limit", () => ok(describeLimit(settings.settings))),
    examine("config", () => config(settings)),
    examine(`${RALPH_DIR}/`, () => stateFolder(project)),
    examine("tmux", () => tool("tmux", "--monitor's two panes")),
    examine("gh", () => tool("gh", "--pr")),
  ]);
}

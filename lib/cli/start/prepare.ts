import { type Box, isOpen, tally } from "../../core/tasks/box.ts";
import { orderProblem } from "../../core/tasks/order_problem.ts";
import { listSome } from "../../core/text/format.ts";
import { messageOf, UsageError, UserError } from "../../core/user_error.ts";
import { openCheckout } from "../../engine/place/after_crash.ts";
import { timeLimit } from "../../engine/run/budget.ts";
import { desktopNotifier } from "../../engine/run/notify.ts";
import type { RunSpec } from "../../engine/run/run.ts";
import { recordSwitch, restoreAfterCrash } from "../../engine/workspace/recovery.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import type { WorkKind } from "../../plans/kind.ts";
import { assertBranchName } from "../../project/branch.ts";
import { assertGitVersion } from "../../project/git_version.ts";
import { assertCanOpenPullRequest } from "../../project/github/branches.ts";
import { gitKnowsUser, NO_IDENTITY } from "../../project/identity.ts";
import {
  agentForBox,
  chooseAgents,
  chooseReviewer,
  type InstalledAgent,
  optionsFor,
} from "../../store/agent_choice.ts";
import { openProject, type Project } from "../../store/project.ts";
import { runningLoop } from "../../store/run_lock.ts";
import { confining, openSandbox } from "../../store/sandbox.ts";
import { type Config, loadConfig, usesJobs } from "../../store/settings.ts";
import { describeProblem, loadTaskFile, readTaskFile } from "../../store/task_file.ts";
import { stopProgramsWhen } from "../../system/deadline.ts";
import { defaultRemote } from "../../system/git.ts";
import { confineHooks } from "../../system/git_hooks.ts";
import { maskValuesIn } from "../../system/secrets.ts";
import { which } from "../../system/which.ts";
import { complain } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { priceWarnings } from "./price_warnings.ts";

/** A run that is known to have all that it needs. Nothing has been changed yet. */
export interface Prepared {
  kind: WorkKind;
  spec: RunSpec;
  /** A look at the project before the run, for showing only. */
  preview: Workspace;
  warnings: string[];
  /** Rows of the banner that this run words for itself. */
  terms?: Record<string, string>;
}

/** Opens the project that a run is to work in, and fixes what a crash left broken there. */
export async function openForRun({ options }: Call, dir?: string): Promise<Project> {
  const project = await openProject(dir);
  if (options.dryRun || runningLoop(project)) return project;
  (await restoreAfterCrash(project)).forEach(complain);
  await recordSwitch(project);
  return project;
}

async function assertGitReady({ dir, repo }: Project, { settings, input: { flags } }: Config): Promise<void> {
  const { requireGit, branch, pr, autoCommit, pushEvery } = settings;
  if (flags.follow && !pr) throw new UsageError("--follow needs --pr, since it follows the pull request.");
  if (pr && !branch && !usesJobs(settings)) {
    throw new UsageError("--pr needs --branch NAME, the branch to open the pull request from.");
  }
  if (!repo && (requireGit || branch || pr || usesJobs(settings) || autoCommit || pushEvery > 0)) {
    if (!which("git")) throw new UserError("git was not found on PATH. Install it, and try again.");
    throw new UserError(`${dir} is not in a git repository. Run \`git init\` there, and try again.`);
  }
  if (repo) await assertGitVersion(dir);
  if (branch) await assertBranchName(dir, branch);
  if (pr) await assertCanOpenPullRequest(dir);
}

/** What would make ralph's own commits or pushes fail all night. */
async function gitWarnings(
  { dir }: Project,
  { settings: { autoCommit, pr, pushEvery } }: Config,
): Promise<string[]> {
  const nameless = (autoCommit || pr) && !await gitKnowsUser(dir);
  const nowhere = pushEvery > 0 && !await defaultRemote(dir);
  return [
    ...nameless ? [NO_IDENTITY] : [],
    ...nowhere ? ["The repository has no remote, so nothing will be pushed."] : [],
  ];
}

/** Refuses what an agent cannot honour, and warns of what it cannot do. */
function vetAgents(
  agents: InstalledAgent[],
  { settings, given }: Config,
  role: "worker" | "reviewer" = "worker",
): string[] {
  return agents.flatMap((installed) => {
    const { name, can, refuse } = installed.agent;
    const refusal = role === "worker" && refuse(optionsFor(installed, settings));
    if (refusal) throw new UserError(refusal);
    const asText = settings.outputFormat === "text";
    if (asText && !can.text) {
      throw new UserError(`${name} is only run with JSON output. Leave out --output-format text.`);
    }
    if (settings.maxCost !== undefined && (can.cost === "unknown" || asText)) {
      const who = name === "command" ? "An --agent-command" : `With --output-format text, ${name}`;
      throw new UserError(
        `${who} reports neither cost nor tokens, so ${given.get("maxCost")?.where} could not stop it. ` +
          "Use --max-time or -n in its place.",
      );
    }
    const warnings = [];
    if (role === "worker" && settings.continue && given.has("continue") && (!can.resume || asText)) {
      warnings.push(`${name} has no session that ralph could resume, so each iteration starts fresh.`);
    }
    return warnings;
  });
}

/** Refuses boxes that cannot be put in order. With no cap named, each open box adds an iteration for each agent. */
function fitToBoxes({ settings, given }: Config, taskFile: string, boxes: Box[]): void {
  const problem = orderProblem(boxes);
  if (problem) throw new UserError(describeProblem(taskFile, problem));
  const agents = 1 + (settings.fallback?.length ?? 0);
  if (!given.has("maxIterations") && !usesJobs(settings)) settings.maxIterations += tally(boxes).open * agents;
}

/** Looks each choice up once, and refuses an agent that cannot be used. */
function boxAgents(
  first: InstalledAgent,
  config: Config,
  equip: (one: InstalledAgent) => InstalledAgent,
): RunSpec["agentFor"] {
  const known = new Map<string, InstalledAgent>();
  return (choice) => {
    try {
      const agent = known.get(choice) ?? equip(agentForBox(choice, first, config.settings));
      vetAgents([agent], config);
      known.set(choice, agent);
      return agent;
    } catch (error) {
      throw new UserError(`A box has <!-- model: ${choice} -->, which cannot be used. ${messageOf(error)}`);
    }
  };
}

/**
 * Reads the settings for a kind of work, and checks every prerequisite.
 * `workers` replaces the installed agents, or names who does the work where ralph launches none.
 */
export async function prepare(
  { flags }: Call,
  project: Project,
  kind: WorkKind,
  workers?: InstalledAgent[] | string,
): Promise<Prepared> {
  const { title, taskFile, promptFile, optionalSections, byBox, atRoot = false, defaults } = kind;
  const task = loadTaskFile(taskFile);
  const config = loadConfig({ project: kind.settingsOf ?? project, flags, defaults, work: kind });
  if (byBox) fitToBoxes(config, taskFile!, task.boxes);
  else if ("itemsPerIteration" in flags) {
    throw new UsageError(`${title} chooses its own work. Leave out --items-per-iteration.`);
  }
  const { maxTime, setup, notify, agentCommand } = config.settings;
  const outOfTime = timeLimit(maxTime, Date.now());
  stopProgramsWhen(() => outOfTime(Date.now()));
  await assertGitReady(project, config);
  const agents = typeof workers === "string" ? [] : workers ?? chooseAgents(config.settings);
  const sandbox = await openSandbox(project, config);
  if (!kind.isAside) confineHooks(confining(sandbox)?.forHooks);
  const writable = agents.length > 0 ? confining(sandbox)?.writableInWords() : undefined;
  const refusesPush = agents.length > 0 && project.repo !== undefined && !config.settings.allowPush;
  const place = { project, config, taskFile, promptFile, optionalSections, byBox, sandbox, writable, refusesPush };
  const preview = await openCheckout(place);
  for (const command of [preview.check, setup, notify, agentCommand]) maskValuesIn(command);
  const equip = (one: InstalledAgent): InstalledAgent => {
    const defaultTools = kind.defaultTools?.(one.agent, preview.check);
    // MCP tools act outside any sandbox, so those that a restriction would have kept away stay away.
    return writable && !kind.keepsTools
      ? { ...one, isConfined: true, withoutMcp: Boolean(defaultTools) }
      : { ...one, defaultTools };
  };
  const equipped = agents.map(equip);
  const agentFor = boxAgents(agents[0], config, equip);
  const choices = byBox && agents.length > 0 ? preview.modelsOfOpenBoxes() : [];
  const warnings = [
    ...config.warnings,
    ...task.warnings.slice(0, 10).map((warning) => describeProblem(taskFile!, warning)),
    ...vetAgents(equipped, config),
    ...vetAgents([chooseReviewer(config.settings) ?? []].flat(), config, "reviewer"),
    ...await priceWarnings([...equipped, ...choices.map(agentFor)], config.settings),
    ...await gitWarnings(project, config),
  ];
  if (promptFile && task.boxes.length === 0 && readTaskFile(promptFile).boxes.some(isOpen)) {
    warnings.push(`The open boxes in ${title} are not tracked. To hold the agent to them, add --task ${title}.`);
  }
  if (config.settings.strict && config.given.has("strict") && !project.repo) {
    warnings.push("Without git, --strict sees only the check, and no test file.");
  }
  const { notAdopted } = preview.settings;
  if (notAdopted.length > 0) {
    warnings.push(`An agent changed ${listSome(notAdopted, 10)}. That is not adopted until \`ralph task accept\`.`);
  }
  if (notify === "desktop" && !desktopNotifier("")) {
    throw new UserError("--notify desktop needs notify-send or osascript. Install one, or name a command.");
  }
  const worker = {
    name: agents[0]?.agent.name ?? String(workers),
    model: config.settings.model ?? agents[0]?.defaultModel,
  };
  return { kind, spec: { ...place, title, atRoot, agents: equipped, agentFor, worker }, preview, warnings };
}

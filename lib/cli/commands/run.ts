import { AGENTS } from "../../agents/registry.ts";
import { isDone } from "../../core/loop/stop.ts";
import { isBranchName } from "../../project/branch.ts";
import { chooseAgent } from "../../store/agent_choice.ts";
import type { Flags } from "../../store/setting_sources.ts";
import { type Config, loadConfig } from "../../store/settings.ts";
import { type SettingName, settingOf } from "../../store/settings_table.ts";
import { which } from "../../system/which.ts";
import { type Questions, questions } from "../../ui/questions.ts";
import { hasTerminal, print } from "../../ui/terminal.ts";
import { type Call, exitCodeOf } from "../command.ts";
import { asArguments } from "../setting_options.ts";
import { openForRun } from "../start/prepare.ts";
import { foundKind, launchFoundWork, runFoundWork } from "../start/work.ts";

/** Asks for what the flags have not settled. Only answers that differ from the settings come back. */
async function interview(
  ask: Questions,
  { settings, input: { project: { dir }, flags } }: Config,
  mayBeParallel: boolean,
): Promise<Flags> {
  const answers: Flags = {};
  const askFor = async (name: SettingName, question: string, fallback: unknown): Promise<void> => {
    if (flags[name] !== undefined) return;
    const { type } = settingOf(name);
    const problem = (text: string): string | undefined =>
      type.parse(text) === undefined ? `Type ${type.expected}.` : undefined;
    const answer = await ask.text(question, String(fallback ?? ""), problem);
    if (answer !== String(fallback ?? "")) answers[name] = answer;
  };

  const chosen = chooseAgent(settings).agent.name;
  const installed = AGENTS.filter(({ commands }) => commands.some(which)).map(({ name }) => name);
  if (!flags.agent && !settings.agentCommand) answers.agent = await ask.choose("Which agent?", installed, chosen);
  if (!settings.agentCommand) await askFor("model", "Which model? (empty for the default)", settings.model);
  await askFor("maxIterations", "At most how many iterations? (0 for no cap)", settings.maxIterations);
  while (true) {
    await askFor("branch", "On which branch? (empty to stay on this one)", settings.branch);
    if (!answers.branch || await isBranchName(dir, String(answers.branch))) break;
    print('git does not allow that name. Leave out spaces and a leading "-".');
    delete answers.branch;
  }
  if ((answers.branch ?? settings.branch) && flags.pr === undefined) {
    answers.pr = await ask.confirm("Open a pull request when done?", settings.pr);
  }
  if (mayBeParallel && flags.parallel === undefined && flags.maxParallel === undefined) {
    await askFor(
      "maxParallel",
      "How many agents at once? (1 for an ordinary loop)",
      settings.parallel ? settings.maxParallel : 1,
    );
    if (answers.maxParallel === "1") answers.parallel = false;
  }
  return answers;
}

/** `ralph run`: the guided way in. */
export async function run(asked: Call): Promise<number> {
  if (asked.options.yes || asked.options.dryRun || !hasTerminal()) return await runFoundWork(asked);
  const project = await openForRun(asked, asked.args[0]);
  const kind = foundKind(asked, project);
  const input = { project, flags: asked.flags, defaults: kind.defaults, work: kind };
  const ask = questions(asked.signal);
  const config = loadConfig(input);
  const { worktree } = config.settings;
  const answers = await interview(ask, config, !kind.promptFile && !worktree);
  const call = {
    ...asked,
    flags: { ...asked.flags, ...answers },
    argv: [...asked.argv, ...asArguments(answers), "--yes"],
  };

  // A trial works in the checkout, which --worktree is to keep agents out of.
  if (!worktree && await ask.confirm("One trial iteration first?", false)) {
    const trial = { ...call, options: {}, flags: { ...call.flags, parallel: false, pr: false, follow: false } };
    const end = await launchFoundWork(trial, { traits: { once: true } });
    // A trial that finishes the work still leaves the pull request to open.
    const goesOn = end?.reason === "iteration_done"
      ? await ask.confirm("Go on with the full loop?", true)
      : end !== undefined && isDone(end) && Boolean(call.flags.pr);
    if (!goesOn) return exitCodeOf(end);
  }
  return await runFoundWork(call);
}

import { join } from "node:path";
import process from "node:process";
import { claude } from "../../agents/claude.ts";
import { taskKind } from "../../plans/task.ts";
import { DEMO_MODEL } from "../../project/demo/actor.ts";
import { createSample } from "../../project/demo/sample.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { openProject } from "../../store/project.ts";
import { SETTING_NAMES, settingOf, variableOf } from "../../store/settings_table.ts";
import { selfCommand } from "../../system/self.ts";
import { print } from "../../ui/terminal.ts";
import { type Call, exitCodeOf } from "../command.ts";
import { DEMO_AGENT_COMMAND, DEMO_LOOP_COMMAND } from "../hidden_commands.ts";
import { prepare } from "../start/prepare.ts";
import { startRun } from "../start/start_run.ts";

/** The pause between the agent's steps, when someone is watching. */
const PACE_MS = 700;
const BUDGET_USD = 2;

/** The user's settings would change the story, and git's variables could point at a repository of theirs. */
function forgetUsersSettings(): void {
  const settings = SETTING_NAMES.flatMap((name) => [variableOf(name), ...settingOf(name).aliases ?? []]);
  const forGit = Object.keys(process.env).filter((name) => name.startsWith("GIT_") && name !== "GIT_EXEC_PATH");
  for (const name of [...settings, ...forGit]) delete process.env[name];
}

function scriptedAgent(pace: number): InstalledAgent {
  return {
    agent: {
      ...claude,
      name: "demo",
      commands: [],
      launch: (request) => ({ ...claude.launch(request), args: [] }),
    },
    command: [...selfCommand(), DEMO_AGENT_COMMAND, String(pace)],
    defaultModel: DEMO_MODEL,
  };
}

/** The demo's run, in a sample that is made already. This is the command that --monitor repeats in tmux. */
export async function demoLoop(asked: Call): Promise<number> {
  const project = await openProject(asked.args[0]);
  const { dir } = project;
  const kind = { ...taskKind(dir, join(dir, TASK_FILE)), defaults: { maxCost: BUDGET_USD } };
  const call = { ...asked, argv: [DEMO_LOOP_COMMAND, dir, "--monitor"] };
  const prepared = await prepare(call, project, kind, [scriptedAgent(process.stdout.isTTY ? PACE_MS : 0)]);
  print("The agent in this demo is scripted: no model is called, and its");
  print("tokens and costs are made up. The loop, the edits, the commits");
  print(`and the check are real. See them afterwards in\n${dir}\n`);
  return exitCodeOf(await startRun(call, { ...prepared, terms: { Agent: "demo" } }));
}

export async function demo(call: Call): Promise<number> {
  forgetUsersSettings();
  return await demoLoop({ ...call, args: [await createSample()] });
}

import { join } from "node:path";
import type { TestProject } from "../../support/project.ts";
import type { RigOptions } from "./profiles.ts";
import { type RealAgent, type RealAgentName, startRealAgent } from "./real_agent.ts";
import type { Script, Turn } from "./script.ts";

/** What the agents' own shell tools need, beyond what every test has. */
const TOOLS = ["bash", "basename", "dirname", "pgrep", "ps", "uname"];

/**
 * Puts a real CLI on the test's PATH, talking to a model that follows `script`, until the test ends.
 * Call it before opening a Terminal, which copies the environment.
 *
 *     const { requests } = await realAgent(project, "codex", [{ tools: [{ shell: tickFirst() }] }, { text: "Done." }]);
 *     await project.ralph(0, ["--agent", "codex"]);
 */
export async function realAgent(
  project: TestProject,
  name: RealAgentName,
  script: Script,
  options?: RigOptions,
): Promise<RealAgent> {
  const agent = await startRealAgent(name, project.home, script, options);
  project.defer(agent.close);
  project.link(
    ...TOOLS.filter((tool) => !project.exists(join(project.bin, tool))),
  );
  Object.assign(project.env, agent.env, {
    PATH: `${agent.binDir}:${project.env.PATH}`,
    SHELL: join(project.bin, "bash"),
  });
  return agent;
}

/** Changes one of the agent's settings files, whose path starts at HOME. */
export function editSettings(
  project: TestProject,
  file: string,
  change: (text: string) => string,
) {
  const path = join(project.home, file);
  project.write({ [path]: change(project.peek(path)) });
}

export const neverAnswers: Turn = { waitFor: () => new Promise(() => {}) };

/** A shell command that ticks the first open box. It writes only in the project, as an agent's sandbox demands. */
export const tickFirst = (file = "RALPH_TASK.md") =>
  `awk '!done && sub(/\\[ \\]/, "[x]") { done = 1 } 1' '${file}' > ticked.tmp && mv ticked.tmp '${file}' && echo x >> ticks.txt`;

export const commitAll = (subject: string) => `git add -A && git commit -qm 'ralph: ${subject}'`;

/** The turns of an iteration that writes NAME.txt, ticks a box and commits. */
export const finishBox = (name: string): Turn[] => [
  {
    tools: [{ write: `${name}.txt`, content: `${name}\n` }],
    inputTokens: 1_200,
  },
  {
    tools: [{ shell: `${tickFirst()} && ${commitAll(name)}` }],
    inputTokens: 2_300,
  },
  { text: `Wrote ${name}.`, inputTokens: 3_400 },
];

/** All that the model was told in one conversation, counted from 0. */
export const toldIn = ({ requests }: RealAgent, conversation: number) =>
  requests.filter((request) => request.conversation === conversation).map((
    { input },
  ) => input).join("\n");

/** A tool call that lasts until ralph has logged `text`, and so has acted on it. */
export const untilLogged = (text: string) => ({
  shell: `until grep -q '${text}' .ralph/activity.log; do sleep 0.1; done`,
});

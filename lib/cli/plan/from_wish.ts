import { join } from "node:path";
import { formatSpent } from "../../core/record/cost.ts";
import type { Report } from "../../core/record/report.ts";
import { addCost } from "../../core/record/update_status.ts";
import { isOpen } from "../../core/tasks/box.ts";
import { questionText } from "../../core/tasks/decisions.ts";
import { boxesIn, withDecision, withFinalBox, withQuestion } from "../../core/tasks/new_plan.ts";
import { bodyOf, withFrontMatter, withHarmlessComments, withoutOwnCheck } from "../../core/tasks/plan_text.ts";
import { taskText } from "../../core/tasks/task_text.ts";
import { plainText } from "../../core/text/plain_text.ts";
import { decodeText } from "../../core/text/text_file.ts";
import { Copies } from "../../engine/copy/copies.ts";
import type { Copy } from "../../engine/copy/copy.ts";
import { type Answered, planningKind, type PlanningTerms, type Wish } from "../../plans/planning.ts";
import { findCheck } from "../../project/find_check.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { confining, openSandbox } from "../../store/sandbox.ts";
import { loadConfig } from "../../store/settings.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { readBytes, remove, writeAtomic } from "../../system/files.ts";
import { entriesOf, git } from "../../system/git.ts";
import { mask } from "../../system/secrets.ts";
import { hasTerminal, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { runAside } from "../start/aside.ts";
import type { Draft } from "./draft.ts";
import { type Commands, proposedIn, vetCommands } from "./planned_check.ts";
import { PlannersCopy, withEnvironmentOf } from "./planners_copy.ts";

/** A plan as one run of the planner has left it. */
interface Written {
  frontMatter: Record<string, unknown>;
  body: string;
  report: Report;
}

const withDecisions = (body: string, decisions: Answered[]): string =>
  decisions.reduce((plan, { question, answer }) => withDecision(plan, question, answer), body);

async function runPlanner(call: Call, origin: Project, copy: Copy, terms: PlanningTerms): Promise<Written> {
  const project = await openProject(copy.dir);
  const asked = new Set<string>();
  const words = { task: "write a plan", failed: "No plan was written." };
  const kind = { ...planningKind(project.dir, terms, asked), settingsOf: origin };
  const report = await withEnvironmentOf(copy, () => runAside(call, project, kind, words));
  const path = join(copy.dir, TASK_FILE);
  const written = bodyOf(decodeText(readBytes(path) ?? new Uint8Array()));
  // What an issue says must not get to choose a command, a model or a permission.
  const trusted = withoutOwnCheck(terms.issue ? withHarmlessComments(written) : written);
  const body = [...asked].reduce(withQuestion, withDecisions(trusted, terms.decisions));
  return { frontMatter: readTaskFile(path).frontMatter, body, report };
}

/** The questions that the user answers at once. With no terminal there are none. */
async function ask(body: string, signal: AbortSignal): Promise<Answered[]> {
  const boxes = boxesIn(body);
  const open = boxes.filter((box) => box.isQuestion && isOpen(box));
  if (open.length === 0 || !hasTerminal()) return [];
  const { text } = (await import("../../ui/questions.ts")).questions(signal);
  const { textOf } = taskText(TASK_FILE, body, boxes);
  const decisions: Answered[] = [];
  for (const question of open) {
    print(`\n${plainText(questionText(textOf(question)))}`);
    const answer = await text("Your answer (empty to leave it for later)", "");
    if (answer.trim()) decisions.push({ question, answer: mask(answer.trim()) });
  }
  return decisions;
}

async function writePlan(call: Call, origin: Project, copy: Copy, terms: PlanningTerms): Promise<Written> {
  const path = join(copy.dir, TASK_FILE);
  remove(path);
  const first = await runPlanner(call, origin, copy, terms);
  const runs = [first];
  const decisions = call.options.unattended ? [] : await ask(first.body, call.signal);
  if (decisions.length > 0) {
    writeAtomic(path, withFrontMatter(first.frontMatter, withDecisions(first.body, decisions)));
    runs.unshift(await runPlanner(call, origin, copy, { ...terms, decisions }));
  }
  const cost = runs.reduce<number | null>((sum, { report }) => addCost(sum, report.cost_usd ?? undefined), null);
  const cost_incomplete = runs.some(({ report }) => report.unpriced_launches > 0);
  print(
    `\nCost: ${
      formatSpent({ cost_usd: cost, cost_estimated: first.report.cost_estimated === true, cost_incomplete })
    }.`,
  );
  return runs[0];
}

/** Has an agent plan in a copy of the project. `closes` is the issue's number. */
export async function planWish(call: Call, project: Project, wish: Wish, closes?: number): Promise<Draft> {
  const { signal, flags } = call;
  const config = loadConfig({ project, flags });
  const sandbox = await openSandbox(project, config);
  const found = findCheck(project);
  const terms = {
    ...wish,
    check: config.settings.check ?? found,
    choosesCheck: !wish.issue && config.settings.check === undefined,
    // An issue may come from anyone, and a sandbox would not keep its commands from reading secrets and sending them.
    hasShell: !wish.issue && confining(sandbox) !== undefined,
    decisions: [],
  };
  // Where no command is run, the copy needs none of the user's data for itself.
  const copies = new Copies(project, wish.issue ? undefined : sandbox, terms.check);
  // A check may need a tracked `.npmrc` or a test's key, and a shell could read those from git anyway.
  const tracked = wish.issue ? [] : entriesOf(await git(project.repo!.root, ["ls-files", "-z"]));
  const place = new PlannersCopy(project, copies, new Set(tracked), signal);
  try {
    const { frontMatter, body } = await writePlan(call, project, await place.fresh(), terms);
    const planWith = (commands: Commands): string =>
      withFinalBox(withFrontMatter({ task: frontMatter.task, ...commands, closes }, body));
    const proposed = proposedIn(terms.choosesCheck ? frontMatter : {});
    let commands: Commands | undefined;
    if (proposed.test_command) {
      const copy = await place.fresh();
      // A check that lints Markdown will meet the plan too.
      writeAtomic(join(copy.dir, TASK_FILE), planWith(proposed));
      commands = await vetCommands(proposed, { copy, config, sandbox: confining(sandbox), signal });
    }
    return { text: planWith(commands ?? { test_command: found }), branch: closes ? `issue-${closes}` : undefined };
  } finally {
    place.close();
  }
}

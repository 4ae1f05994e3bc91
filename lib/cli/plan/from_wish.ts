import { join } from "node:path";
import process from "node:process";
import type { Report } from "../../core/record/report.ts";
import { addCost } from "../../core/record/update_status.ts";
import { asWording, bodyOf, withFrontMatter, withoutChecksOrModels } from "../../core/tasks/plan_text.ts";
import { formatCost } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
import { decodeText } from "../../core/text/text_file.ts";
import { UserError } from "../../core/user_error.ts";
import { Copies } from "../../engine/copy/copies.ts";
import type { Copy } from "../../engine/copy/copy.ts";
import { planningKind, type Wish } from "../../plans/planning.ts";
import { configuredCheck, findCheck } from "../../project/find_check.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { treeOf } from "../../store/run_lock.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { readBytes, remove } from "../../system/files.ts";
import { complain, hasTerminal, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { runAside } from "../start/aside.ts";
import type { Draft } from "./draft.ts";

/** The user's answer to each question that they do answer. With no terminal there is none. */
async function ask(asked: Set<string>, signal: AbortSignal): Promise<Map<string, string>> {
  const answers = new Map<string, string>();
  if (asked.size === 0 || !hasTerminal()) return answers;
  const { text } = (await import("../../ui/questions.ts")).questions(signal);
  for (const question of asked) {
    const answer = await text(`${oneLine(question, 600)} (empty to leave it for later)`, "");
    if (answer) answers.set(question, answer);
  }
  return answers;
}

/** It has no secrets. Where the ignored files are too much for a copy, a plan can still be made without them. */
async function plannersCopy(copies: Copies, project: Project, signal: AbortSignal): Promise<Copy | string> {
  const copy = await copies.ofFiles(project, signal, mayHoldSecrets);
  if (typeof copy !== "string") return copy;
  complain(`The planner gets no ignored files, since ${copy}.`);
  copies.discard(treeOf(project));
  return await copies.ofFiles(project, signal, (path, isIgnored) => isIgnored || mayHoldSecrets(path));
}

/** The planner's run takes the copy for its project, so the copy's environment has to be that of ralph itself. */
async function withVariables<Result>(variables: Record<string, string>, act: () => Promise<Result>): Promise<Result> {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await act();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

/** Has an agent plan in a copy of the project. `closes` is the issue's number. */
export async function planWish(
  call: Call,
  project: Project,
  wish: Pick<Wish, "idea" | "issue">,
  closes?: number,
): Promise<Draft> {
  const check = findCheck(project.dir);
  // The planner runs no check, so it needs none of the user's data for itself.
  const copies = new Copies(project, { mayWrite: () => false });
  try {
    const copy = await plannersCopy(copies, project, call.signal);
    if (typeof copy === "string") throw new UserError(`No plan was written, since ${copy}.`);
    const [inCopy, path] = [await openProject(copy.dir), join(copy.dir, TASK_FILE)];
    remove(path);
    const asked = new Set<string>();
    const plan = (answers: string[]): Promise<Report> =>
      withVariables(
        copy.environment,
        () =>
          runAside(call, inCopy, planningKind(inCopy.dir, { ...wish, check, answers }, asked), {
            task: "write a plan",
            failed: "No plan was written.",
          }),
      );
    const reports = [await plan([])];
    const answered = await ask(asked, call.signal);
    const answers = [...answered].map(([question, answer]) => `${asWording(question)} ${asWording(answer)}`);
    if (answers.length > 0) reports.push(await plan(answers));
    const cost = reports.reduce<number | null>((sum, { cost_usd }) => addCost(sum, cost_usd ?? undefined), null);
    print(`\nCost: ${formatCost(cost, reports[0].cost_estimated)}.`);

    const { task, test_command } = readTaskFile(path).frontMatter;
    const body = bodyOf(decodeText(readBytes(path)!)).trim();
    const open = [...asked].filter((question) => !answered.has(question));
    const section = (heading: string, lines: string[]): string[] =>
      lines.length > 0 ? [`## ${heading}\n\n${lines.join("\n")}`] : [];
    // What an issue says must not get to choose a command that ralph runs.
    const proposed = wish.issue || configuredCheck(project.dir) ? undefined : test_command;
    const text = withFrontMatter(
      { task, test_command: proposed ?? check, closes },
      [
        wish.issue ? withoutChecksOrModels(body) : body,
        ...section("Decided", answers.map((answer) => `- Asked: ${answer}`)),
        ...section("Questions", open.map((question) => `- [ ] Decide: ${asWording(question)} <!-- human -->`)),
      ].join("\n\n"),
    );
    return { text, branch: closes ? `issue-${closes}` : undefined };
  } finally {
    copies.close();
  }
}

import { basename, join, relative, resolve } from "node:path";
import { type Box, boxId, isOpen } from "../../core/tasks/box.ts";
import { listSome, plural } from "../../core/text/format.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { configuredCheck } from "../../project/find_check.ts";
import { Feedback } from "../../project/github/feedback.ts";
import { Gh } from "../../project/github/gh.ts";
import type { Writers } from "../../project/github/writers.ts";
import { lastTaskFile } from "../../store/last_run.ts";
import { archivedPlan, TASK_FILE } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { sharingCheckout, withRunLock } from "../../store/run_lock.ts";
import { newRunId } from "../../store/runs.ts";
import { loadConfig } from "../../store/settings.ts";
import { flagOf, SETTING_NAMES } from "../../store/settings_table.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { isUntouched, TEMPLATES } from "../../store/templates.ts";
import { readBytes, writeAtomic } from "../../system/files.ts";
import { askGit } from "../../system/git.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import type { Draft } from "./draft.ts";
import { planPullRequest } from "./from_pull_request.ts";
import { planWish } from "./from_wish.ts";

function numberOf(flag: string, value: unknown): number | undefined {
  if (value === undefined || /^#?[1-9]\d{0,9}$/.test(`${value}`)) {
    return value === undefined ? value : Number(`${value}`.replace("#", ""));
  }
  throw new UsageError(`${flag} must be a number, such as 12, not ${JSON.stringify(value)}.`);
}

/** A task with no boxes does not say whether it is finished. */
function refuseOpenWork(dir: string, path: string): void {
  const { boxes, refusal } = readTaskFile(path);
  if (isUntouched(path, TEMPLATES.task) || (!refusal && boxes.length > 0 && !boxes.some(isOpen))) return;
  throw new UserError(
    `${relative(dir, path)} has open work. Finish it, or name another file for the plan with --task.`,
  );
}

/** A finished task that git does not hold goes to the archive. */
async function makeRoom({ dir }: Project, path: string): Promise<void> {
  refuseOpenWork(dir, path);
  const isHeld = await askGit(dir, ["--literal-pathspecs", "status", "--porcelain", "--ignored", "--", path]) === "";
  if (!isHeld && !isUntouched(path, TEMPLATES.task)) {
    const kept = archivedPlan(newRunId(Date.now()), basename(path));
    writeAtomic(join(dir, kept), readBytes(path)!);
    print(`The finished task is now ${kept}.`);
  }
}

/** `ralph answer` goes by the last run's file, unless it is told another. */
function tellQuestions(project: Project, path: string, open: Box[]): void {
  const isUsual = path === (lastTaskFile(project) ?? join(project.dir, TASK_FILE));
  const flags = isUsual ? [] : ["--task", relative(project.dir, path)];
  for (const id of open.filter(({ isQuestion }) => isQuestion).map(boxId)) {
    const waiting = plural(open.filter(({ needs }) => needs?.includes(id)).length, "box waits", "boxes wait");
    print(`${waiting} for: ${["ralph", "answer", ...flags, id].map(shellQuote).join(" ")} "..."`);
  }
}

function tell(project: Project, path: string, { branch }: Draft): void {
  const { dir } = project;
  const name = relative(dir, path);
  const { boxes, frontMatter } = readTaskFile(path);
  const open = boxes.filter(isOpen);
  const check = frontMatter.test_command ?? configuredCheck(project);
  const lines = open.map(({ depth, description, human }) =>
    `  ${"  ".repeat(depth)}[ ] ${oneLine(description, 100)}${human ? " (yours)" : ""}`
  );
  const words = ["ralph", ...name === TASK_FILE ? [] : [name], ...branch ? ["--branch", branch, "--pr"] : []];
  const terms = check ? `the check \`${oneLine(`${check}`, Infinity)}\`` : "no check";
  print(`\n${lines.join("\n")}\n\n${name} has ${plural(open.length, "open box", "open boxes")}, and ${terms}.`);
  tellQuestions(project, path, open);
  print(`Read it, and then run: ${words.map(shellQuote).join(" ")}`);
}

function tellLeftOut({ outsiders, unknown }: Writers): void {
  if (outsiders.size > 0) complain(`Left out, as they have no write access: what ${listSome([...outsiders])} wrote.`);
  if (unknown.size === 0) return;
  complain(
    `Left out, as only an account that can push may ask who has write access: what ${listSome([...unknown])} wrote.`,
  );
}

/** `ralph plan` */
export async function plan(call: Call): Promise<number> {
  const { args, options, signal } = call;
  const [idea, issue, pr] = [args.join(" ").trim(), numberOf("--issue", options.issue), numberOf("--pr", options.pr)];
  if (pr ? idea || issue : !idea && !issue) {
    throw new UsageError('Give one thing to plan: ralph plan "an idea", --issue N, or --pr N.');
  }
  const idle = SETTING_NAMES.find((name) => pr && name !== "taskFile" && name !== "verbose" && name in call.flags);
  if (idle) throw new UsageError(`--pr starts no agent, so leave out ${flagOf(idle)}.`);
  const project = await openProject();
  const { dir } = project;
  if (!project.repo) throw new UserError(`${dir} is not in a git repository. Run \`git init\` there, and try again.`);
  const path = resolve(dir, loadConfig({ project, flags: call.flags }).settings.taskFile ?? TASK_FILE);
  if (!/\.md$/i.test(path)) {
    throw new UsageError(`A plan is written as Markdown, so ${relative(dir, path)} must end in .md.`);
  }
  if (!pr) refuseOpenWork(dir, path);
  const gh = new Gh(dir, signal, complain);
  const feedback = new Feedback(gh);
  if (issue || pr) {
    Gh.assertInstalled(pr ? "--pr" : "--issue");
    await gh.assertLoggedIn();
  }
  const write = async (): Promise<Draft | undefined> => {
    const draft = pr
      ? await planPullRequest(project, gh, feedback, pr, path)
      : await planWish(call, project, { idea, issue: issue ? await feedback.issue(issue) : undefined }, issue);
    if (!draft) return undefined;
    if (!draft.keepsTask) await makeRoom(project, path);
    writeAtomic(path, draft.text);
    return draft;
  };
  const draft = await sharingCheckout(project, pr !== undefined, () => withRunLock(project, write));
  tellLeftOut(feedback.writers);
  if (draft) tell(project, path, draft);
  else print(`Pull request #${pr} has no unresolved thread and no failed check, so there is nothing to plan.`);
  return 0;
}

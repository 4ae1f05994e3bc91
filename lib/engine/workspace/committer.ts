import type { LeftOut } from "../../core/record/left_out.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { Project } from "../../store/project.ts";
import { whyItFailed } from "../../system/command.ts";
import { StoppedError } from "../../system/deadline.ts";
import { commitStaged, stage } from "../../system/git_commit.ts";
import { unfitFiles } from "./unfit_files.ts";
import type { UsersWork } from "./users_work.ts";
import type { WorkingTree } from "./working_tree.ts";

const FILES_IN_MESSAGE = 100;
/** As commitlint has it. */
const LONGEST_LINE = 100;

type WhyNot = (path: string) => LeftOut["reason"] | false;

function withFiles(subject: string, files: string[]): string {
  const lines = files.slice(0, FILES_IN_MESSAGE).map((file) => `- ${oneLine(file, LONGEST_LINE - 2)}`);
  const more = files.length > lines.length ? [`and ${files.length - lines.length} more`] : [];
  return [subject, "", ...lines, ...more].join("\n");
}

/** ralph's own commits. When one fails, the work is still in the tree. */
export class Committer {
  /** The files that have been kept out of a commit. No agent is to be asked to finish them. */
  readonly leftOut = new Set<string>();
  /** Git's or a hook's words, when the last commit was refused. */
  failure?: string;
  private readonly named = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly tree: WorkingTree,
    private readonly usersWork: UsersWork,
  ) {}

  /**
   * Commits these paths only, whatever else is staged, and of them only those that are fit for it. `whyNot` tells
   * which hold changes that are not the agent's. False when git refuses, but not when it has nothing to add.
   */
  async commit(
    paths: string[],
    subject: string,
    signal: AbortSignal,
    emit: Emit,
    whyNot?: WhyNot,
  ): Promise<boolean> {
    const { project: { repo }, tree: { snapshot: { operation } } } = this;
    this.failure = undefined;
    if (operation) {
      // Staging a file would mark its conflict as resolved.
      emit(notice("warn", "COMMIT", `put off: a ${operation.name} is under way`));
      return false;
    }
    try {
      const fit = await this.leaveOut(paths, emit, whyNot);
      const [staged, others] = fit.length > 0 ? await stage(repo!, fit) : [[], []];
      if (staged.length === 0) return true;
      const result = await commitStaged(repo!, others, withFiles(subject, staged), signal);
      if (result.exitCode !== 0) throw new UserError(signal.aborted ? "it was interrupted" : whyItFailed(result));
      emit(notice("info", "COMMIT", `${subject}: ${listSome(staged, 10)}`));
      return true;
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof StoppedError) throw error;
      this.failure = error.message;
      emit(notice("error", "COMMIT", `failed: ${error.message}`));
      return false;
    }
  }

  /** Names each file that stays out, once, and returns the rest. */
  async leaveOut(paths: string[], emit: Emit, whyNot?: WhyNot): Promise<string[]> {
    const { project: { dir }, tree: { task }, usersWork } = this;
    const out = new Map<string, LeftOut>();
    for (const [path, name] of await usersWork.ignoredAtStart(paths)) out.set(path, { path: name, reason: "ignored" });
    for (const path of paths) {
      const reason = !out.has(path) && whyNot?.(path);
      if (reason) out.set(path, { path, reason });
    }
    for (const file of await unfitFiles(dir, paths.filter((path) => !out.has(path) && path !== task))) {
      out.set(file.path, file);
    }
    for (const path of paths) this.leftOut[out.has(path) ? "add" : "delete"](path);
    const files = [...out.values()].filter(({ path }) => !this.named.has(path) && this.named.add(path));
    if (files.length > 0) emit({ type: "left_out", files });
    return paths.filter((path) => !out.has(path));
  }
}

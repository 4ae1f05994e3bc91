import { join, relative } from "node:path";
import * as z from "zod/mini";
import { boxRecordSchema } from "../../core/loop/box_record.ts";
import type { LeftOut } from "../../core/record/left_out.ts";
import { boxSchema as box, withKeys } from "../../core/tasks/box.ts";
import { type Project, shortHash } from "../../store/project.ts";
import { StateFile } from "../../store/state_file.ts";
import { boxWorkSchema } from "./box_work_schema.ts";
import { baselineSchema, emptyBaseline } from "./test_baseline.ts";

const texts = z.record(z.string(), z.string());
const paths = z.array(z.string());

const schema = z.object({
  /** An agent is at work. Found at a start, it means that what changed since is that agent's doing. */
  inFlight: z.boolean(),
  /** Names the task's checkpoints and its journal. */
  taskId: z.optional(z.string()),
  /** HEAD, the boxes, and the check that the files named, when ralph last looked. */
  head: z.optional(z.string()),
  boxes: z.array(box),
  /** The keys of those that agents have ticked, until the ticks are credited. */
  uncredited: z.optional(z.array(z.string())),
  ...boxWorkSchema.shape,
  /** By the key of each box that has one. */
  records: z.optional(z.record(z.string(), boxRecordSchema)),
  closingWords: z.optional(z.string()),
  /** The task had no box, and agents have written only ticked ones. */
  onlyDiary: z.optional(z.boolean()),
  fileCheck: z.optional(z.string()),
  dropped: z.array(z.object({ box, blocks: z.boolean(), chanceUsed: z.boolean() })),
  /** Set while the files name a check that an agent wrote. `trusted` is the one that still decides. */
  checkChange: z.optional(z.object({ trusted: z.optional(z.string()) })),
  /** The like for boxes' own checks, by their keys. `fileCheck` is the one that an agent wrote. */
  ownCheckChanges: z.optional(
    z.record(z.string(), z.object({ fileCheck: z.optional(z.string()), trusted: z.optional(z.string()) })),
  ),
  ...baselineSchema.shape,
  /** How the tests have been weakened, and the signs of it that are too weak to block. */
  weakened: z.array(z.string()),
  signs: z.optional(z.array(z.string())),
  /** Old tests that fail when they are put back: each file's entry from before, and the tree that it was last tried on. */
  failingTests: z.optional(z.array(z.object({ text: z.string(), entries: texts, triedOn: z.string() }))),
  /** What the user has agreed to with `ralph task accept`. */
  accepted: z.optional(z.array(z.string())),
  /** The fingerprints of uncommitted files: the user's, those that agents left, and the user's that an agent undid. */
  usersFiles: texts,
  agentsFiles: texts,
  reverted: texts,
  /** Those that the check left. They are nobody's work until an agent changes them. */
  checksFiles: z.optional(texts),
  /** When the run began: what git ignored, and what was uncommitted outside the project. */
  ignored: z.optional(z.object({ paths, rules: texts, tracked: paths })),
  outside: z.optional(paths),
  /** The user's files that agents have committed, each time with where HEAD was afterwards. */
  usersCommitted: z.optional(z.array(z.object({ commit: z.string(), files: z.custom<LeftOut[]>(Array.isArray) }))),
  /** The check, once it has passed on this task. */
  passedCheck: z.optional(z.string()),
  /** The last agent that changed something did not come to its own end. */
  cutOff: z.optional(z.boolean()),
  /** The branch that --branch made this one from. */
  madeFrom: z.optional(z.string()),
  /** The branch that an agent has detached HEAD from. */
  detachedFrom: z.optional(z.string()),
  /** The rebase, merge or the like that was under way when ralph last looked. */
  operation: z.optional(z.object({ name: z.string(), id: z.string(), byAgent: z.boolean() })),
  /** The commits that runs have made since the last push, and since a script's supervisor last had its turn. */
  unpushed: z.number(),
  unsupervised: z.number(),
});

/** What ralph holds agents to, from run to run. It belongs to one task file on one branch. */
export type TaskState = z.infer<typeof schema>;

export type FailingTests = NonNullable<TaskState["failingTests"]>[number];

export function emptyTaskState(): TaskState {
  const held = { boxes: [], dropped: [], ...emptyBaseline(), weakened: [] };
  return { inFlight: false, ...held, usersFiles: {}, agentsFiles: {}, reverted: {}, unpushed: 0, unsupervised: 0 };
}

/** Release 0.1.0 stored no keys. */
export function withBoxKeys(state: TaskState): TaskState {
  const boxes = withKeys(state.boxes);
  const lost = withKeys(state.dropped.map(({ box }) => box), boxes);
  return { ...state, boxes, dropped: state.dropped.map((one, index) => ({ ...one, box: lost[index] })) };
}

const lastBranch = z.object({ branch: z.optional(z.string()) });

/** Names the branch whose state for this task file was written last. */
export function lastBranchFile(project: Project, taskFile: string | undefined): StateFile<z.infer<typeof lastBranch>> {
  const key = shortHash(taskFile ? relative(project.dir, taskFile) : "");
  return new StateFile(join(project.privateDir, `branch-${key}.json`), lastBranch);
}

export function taskStateFile(
  project: Project,
  taskFile: string | undefined,
  branch: string | undefined,
): StateFile<TaskState> {
  const key = shortHash(JSON.stringify([taskFile && relative(project.dir, taskFile), branch]));
  return new StateFile(join(project.privateDir, `ledger-${key}.json`), schema);
}

/** A branch that is made from another has the same task, and so takes over what stands against it. */
export function inheritTaskState(
  project: Project,
  taskFile: string | undefined,
  from: string | undefined,
  to: string,
): void {
  const state = taskStateFile(project, taskFile, from).read() ?? emptyTaskState();
  taskStateFile(project, taskFile, to).write({ ...state, madeFrom: from });
}

/** The state as the last run on this task file left it, for showing. */
export function lastTaskState(project: Project, taskFile: string): TaskState | undefined {
  return taskStateFile(project, taskFile, lastBranchFile(project, taskFile).read()?.branch).read();
}

/** Has the next run take what has changed since the last for an agent's doing, as it would after a crash. */
export function reopenIteration(project: Project, taskFile: string | undefined): void {
  const file = taskStateFile(project, taskFile, lastBranchFile(project, taskFile).read()?.branch);
  const state = file.read();
  if (state) file.write({ ...state, inFlight: true });
}

import { join, relative } from "node:path";
import * as z from "zod/mini";
import type { LeftOut } from "../../core/record/left_out.ts";
import { boxSchema as box, isOpen, withKeys } from "../../core/tasks/box.ts";
import { type Project, shortHash } from "../../store/project.ts";
import { StateFile, TASK_FORMAT } from "../../store/state_file.ts";
import { listFolder } from "../../system/files.ts";
import { permitChangesSchema } from "./permits.ts";
import { testStateSchema, untouchedTests } from "./test_guard.ts";

const texts = z.record(z.string(), z.string());
const paths = z.array(z.string());

const schema = z.object({
  /** An agent is at work. Found at a start, it means that what changed since is that agent's doing. */
  inFlight: z.boolean(),
  /** Names the task's checkpoints and its record. */
  taskId: z.optional(z.string()),
  /** HEAD and the boxes, when ralph last looked. */
  head: z.optional(z.string()),
  boxes: z.array(box),
  /** Agents have changed something for this task, or have had a red check to turn green. */
  hasWork: z.optional(z.boolean()),
  /** The task had no box, and agents have written only ticked ones. */
  onlyDiary: z.optional(z.boolean()),
  dropped: z.array(z.object({ box, blocks: z.boolean(), chanceUsed: z.boolean() })),
  /** The boxes' own checks that an agent wrote, by their keys. `trusted` is the one that still decides. */
  ownCheckChanges: z.optional(
    z.record(z.string(), z.object({ fileCheck: z.optional(z.string()), trusted: z.optional(z.string()) })),
  ),
  permitChanges: z.optional(permitChangesSchema),
  ...testStateSchema.shape,
  /** What the user has agreed to with `ralph task accept`. */
  accepted: z.optional(z.array(z.string())),
  /** The fingerprints of uncommitted files: the user's, those that agents left, and the user's that an agent undid. */
  usersFiles: texts,
  agentsFiles: texts,
  reverted: texts,
  /** The uncommitted files that may be anyone's, from the repository's root. */
  unclearFiles: z.optional(paths),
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

/** What the guards hold agents to, from run to run. It belongs to one task file on one branch. */
export type TaskState = z.infer<typeof schema>;

export function emptyTaskState(): TaskState {
  const held = { boxes: [], dropped: [], ...untouchedTests() };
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
  return new StateFile(join(project.privateDir, `ledger-${key}.json`), schema, TASK_FORMAT);
}

/** The ids of the project's tasks that still have an open box. */
export function unfinishedTasks({ privateDir }: Project): string[] {
  const paths = listFolder(privateDir).filter((name) => name.startsWith("ledger-")).map((name) =>
    join(privateDir, name)
  );
  const states = paths.flatMap((path) => new StateFile(path, schema, TASK_FORMAT).read() ?? []);
  return states.filter(({ boxes }) => boxes.some(isOpen)).flatMap(({ taskId }) => taskId ?? []);
}

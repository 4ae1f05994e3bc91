import { describeLeftOut, type LeftOut } from "../../core/record/left_out.ts";
import { fromProject } from "../../core/text/project_path.ts";
import type { Project } from "../../store/project.ts";
import { isOnARemote, outgoingFiles, outgoingMessages } from "../../system/git_outgoing.ts";
import { keysIn } from "../../system/secrets.ts";
import type { TaskState } from "./task_state.ts";
import { unfitInCommits } from "./unfit_files.ts";

/** Says what a push of `tip` would send that must not leave the machine unasked. The user's own push releases it. */
export async function whyNotPush(
  { dir, repo }: Project,
  tip: string,
  usersCommitted: TaskState["usersCommitted"] = [],
): Promise<string | undefined> {
  const users = new Map<string, LeftOut>();
  for (const { commit, files } of usersCommitted) {
    if (!await isOnARemote(dir, commit)) files.forEach((file) => users.set(file.path, file));
  }
  // Paths decide, and not commits, since an agent may amend or rebase those.
  const outgoing = (await outgoingFiles(repo!.root, tip)).map((file) => ({
    ...file,
    path: fromProject(repo!.prefix, file.path),
  }));
  const messages = (await outgoingMessages(dir, tip)).filter(({ message }) => keysIn("", message).length > 0);
  const held: LeftOut[] = [
    ...outgoing.flatMap(({ path }) => users.get(path) ?? []),
    ...await unfitInCommits(dir, outgoing.filter(({ path }) => !users.has(path))),
    ...messages.map(({ commit }): LeftOut => ({ path: `the message of ${commit}`, reason: "secret" })),
  ];
  return held.length > 0 ? `the commits hold ${describeLeftOut(held)}` : undefined;
}

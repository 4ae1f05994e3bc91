import type { TakeBack } from "../../core/record/box_event.ts";
import { restoreCommands } from "../../core/record/restore_commands.ts";
import { type Box, titleAndId } from "../../core/tasks/box.ts";
import { listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { factTable } from "../layout.ts";
import { eachFile } from "./local.ts";

const named = (boxes: Box[]): string => listSome(boxes.map(titleAndId));

/** What `ralph undo` has done, what it has left, and how to get the work back. `branch` is for an undo away from the checkout. */
export function renderUndone(
  { boxes, files, commit, ref, spans, needing, outdated, left }: TakeBack & {
    needing: Box[];
    outdated: Box[];
    left: string[];
  },
  repo: { root: string; prefix: string },
  branch?: string,
): string {
  const paths = files.map(({ path }) => path);
  const commands = ref && !branch ? restoreCommands(repo, ref, paths) : undefined;
  const roundCrashes = spans.filter(({ afterCrash }) => afterCrash).map(({ from, to }) =>
    `what changed round a crash, which may be yours: git diff ${from.slice(0, 10)} ${to.slice(0, 10)}`
  );
  const notTaken = left.length > 0 ? [`${listSome(left, 20)}, which may be yours or which ralph has no copy of`] : [];
  const facts = factTable({
    Branch: branch,
    Reopened: named([...boxes, ...outdated]),
    "Taken back": listSome(paths, 20) || "nothing, as it changed nothing",
    Commit: commit?.slice(0, 7),
    "To restore": branch ? commit && `on ${branch}, git revert ${commit.slice(0, 7)}` : commands?.command,
    Left: [...notTaken, ...roundCrashes].join("; "),
    "Needed by": needing.length > 0 ? `${named(needing)}, still ticked` : undefined,
  }, 1000);
  const alone = eachFile(commands?.restore ?? []).map(({ text, command = "" }) =>
    `  ${oneLine(text, 1000)}\n    ${oneLine(command, Infinity)}`
  );
  return [facts, ...alone].join("\n");
}

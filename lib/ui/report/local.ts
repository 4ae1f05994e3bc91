// What a report says of the user's own checkout and files.
import { describeSetupChange } from "../../core/checks/git_setup.ts";
import type { TakenOut } from "../../core/record/box_event.ts";
import { describeNotKept, describeThings } from "../../core/record/kept.ts";
import { describeLeftOut, describeUsersCommitted } from "../../core/record/left_out.ts";
import type { Report } from "../../core/record/report.ts";
import type { FileRestore } from "../../core/record/restore_commands.ts";
import { formatCount, listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { type Item, type Row, titleById } from "./wording.ts";

const FILES_RESTORED_ALONE = 10;

export function takenOut(report: Report, { id, reason, files, command }: TakenOut): Item {
  const work = `work on ${titleById(report, id)}`;
  const text = reason === "parked"
    ? `The uncommitted ${work} is set aside until it is tried again: ${listSome(files, 10)}. To restore:`
    : `The ${work} broke the check, so ${listSome(files, 10)} went back. To restore:`;
  return { text, command };
}

/** The last one shown stands for those that are not. */
export function eachFile(restore: FileRestore[]): Item[] {
  if (restore.length < 2) return [];
  const shown = restore.slice(0, FILES_RESTORED_ALONE);
  const more = restore.length > shown.length ? ", and likewise any other" : "";
  return shown.map(({ path, command }, index) => ({
    text: `Only ${path}${index === shown.length - 1 ? more : ""}:`,
    command,
  }));
}

export const allTakenOut = (report: Report): Item[] =>
  (report.taken_out ?? []).flatMap((work) => [takenOut(report, work), ...eachFile(work.restore)]);

export function keptCopies({ kept = [], also_kept = [] }: Report): Item[] {
  const yours = kept.map((copy) => ({
    text: `A run changed or removed your ${describeThings(copy)}. To restore:`,
    command: copy.command,
  }));
  const perhapsYours = also_kept.map((copy) => ({
    text: `A run removed ${describeThings(copy, 3)}, perhaps only a build's or an agent's. If you want that back:`,
    command: copy.command,
  }));
  return [...yours, ...perhapsYours];
}

/** The user's own files are no matter for a pull request. */
export function localRows(report: Report): Row[] {
  const { put_back = [], not_kept = [], left_out = [], push_held, git_changed, checkpoints } = report;
  const { unclear = [], left_in_place = [], yours_committed = [], changed_in_checkout = [] } = report;
  const left = left_in_place.map(({ id, files }) =>
    `${listSome(files, 10)}, uncommitted and probably from ${titleById(report, id)}`
  );
  const { lock_files = [], branch } = report;
  const installs = [...new Set(lock_files.map(({ command }) => `\`${command}\``))].join(" and ");
  const rows = {
    Checkout: changed_in_checkout.length > 0 && `a job changed your ${listSome(changed_in_checkout)}`,
    Install: installs &&
      `${listSome(lock_files.map(({ path }) => path))} changed, so run ${installs}${branch ? " after the merge" : ""}`,
    "Put back": [...new Set(put_back.map((swept) => `your ${describeThings(swept)}`))].join("; "),
    "No copy": listSome(not_kept.map(describeNotKept)),
    "Unclear": unclear.length > 0 && `${listSome(unclear, 10)} changed while an agent worked, and may be yours`,
    "Left in": left.join("; "),
    "Committed": yours_committed.map(describeUsersCommitted).join("; "),
    "Disk": checkpoints &&
      `checkpoints take ${formatCount(checkpoints.bytes / 2 ** 20)} MB. Once the task is done, and you need neither ` +
        `undo nor the boxes' diffs, free that with: ${checkpoints.command}`,
    "Left out": left_out.length > 0 && `ralph did not commit ${describeLeftOut(left_out)}`,
    "Not pushed": push_held &&
      (push_held.failed
        ? `the push failed: ${oneLine(push_held.reason, 600)}. To try again: ${push_held.command}`
        : `${push_held.reason}. To push all the same: ${push_held.command}`),
    "Git": git_changed &&
      `${describeSetupChange(git_changed)} changed while an agent worked. Look before you run git here.`,
  };
  return Object.entries(rows).flatMap(([name, text]) => text ? [[name, oneLine(text, 1000)]] : []);
}

import { join } from "node:path";
import process from "node:process";
import { LineSplitter } from "../../core/text/line_splitter.ts";
import { plainText } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { ACTIVITY_LOG, ERRORS_LOG, RALPH_DIR } from "../../store/paths.ts";
import { projectDir } from "../../store/project.ts";
import { whole } from "../../store/setting_types.ts";
import { sleep } from "../../system/clock.ts";
import { FileFollower, readLastLines } from "../../system/file_tail.ts";
import { isFolder, statOf } from "../../system/files.ts";
import { print } from "../../ui/terminal.ts";
import { type Call, exitCodeOf, NOT_SET_UP } from "../command.ts";

const POLL_MS = 200;

export async function logs({ args: [folder], options, signal }: Call): Promise<number> {
  const count = whole(0).parse(options.lines ?? 20);
  if (count === undefined) throw new UsageError(`-n must be a whole number, not "${options.lines}".`);
  const dir = projectDir(folder, NOT_SET_UP);
  if (!isFolder(join(dir, RALPH_DIR))) {
    throw new UserError("There are no logs here yet. Start a run with `ralph`.", NOT_SET_UP);
  }

  const path = join(dir, options.errors ? ERRORS_LOG : ACTIVITY_LOG);
  const size = statOf(path)?.size ?? 0;
  // An agent can write to these files too.
  const show = (line: string): void => print(plainText(line));
  readLastLines(path, count, size).forEach(show);
  if (!options.follow) return 0;

  const follower = new FileFollower(path, size);
  const lines = new LineSplitter({ line: show, skipped: () => {} });
  let readerLeft = false;
  process.stdout.once("error", () => readerLeft = true);
  while (!signal.aborted && !readerLeft) {
    lines.push(follower.readNew());
    await sleep(POLL_MS, signal);
  }
  return exitCodeOf(signal.reason);
}

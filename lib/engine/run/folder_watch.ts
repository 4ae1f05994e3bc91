import { type Stop, stop } from "../../core/loop/stop.ts";
import { folderLoss } from "../../system/held_folder.ts";

const POLL_MS = 200;

function lossStop(): Stop | undefined {
  const loss = folderLoss();
  return loss && stop("error", loss.message, { advice: "" });
}

/** Aborts `work` when the project's folder goes. That is then why it ended, whatever was the first thing to fail. */
export async function watchingFolder(work: Promise<Stop>, abort: (reason: Stop) => void): Promise<Stop> {
  const timer = setInterval(() => {
    const lost = lossStop();
    if (lost) abort(lost);
  }, POLL_MS);
  const end = await work.finally(() => clearInterval(timer));
  return lossStop() ?? end;
}

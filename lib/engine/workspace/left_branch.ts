import { afterAgent } from "../../core/checks/setting_trust.ts";
import { type AgentsSettings, readSettingFiles } from "../../store/agents_settings.ts";
import { CONFIG } from "../../store/paths.ts";
import { readCommitted } from "../../system/git.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import { hasBranchedOff } from "./git_history.ts";

/**
 * HEAD may have gone to other work since an iteration that never ended. The settings that the switch has replaced are
 * not that agent's doing, so it answers for those files as its own branch has them.
 */
export async function allowForSwitch(dir: string, record: AgentsSettings, now: Snapshot): Promise<void> {
  const { inFlight, seen } = record;
  if (!inFlight?.branch || inFlight.branch === now.branch || now.operation) return;
  if (await hasBranchedOff(dir, inFlight.plan ?? CONFIG, inFlight, now)) return;
  const files = Object.keys(seen);
  const left = await readCommitted(dir, `refs/heads/${inFlight.branch}`, files);
  const here = await readCommitted(dir, "HEAD", files);
  const replaced = files.filter((file) => String(left.get(file)) !== String(here.get(file)));
  const asLeft = readSettingFiles(dir, replaced.filter((file) => left.has(file)), left);
  record.changes = afterAgent(record.changes, seen, asLeft, inFlight.branch);
  for (const file of replaced) delete seen[file];
}

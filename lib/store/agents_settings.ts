// The record of the settings that agents have changed. It is the project's, since a config outlasts any task or branch.
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import {
  afterAgent,
  isInFiles,
  type SettingChange,
  settingChangeSchema,
  type SettingFiles,
  settingFilesSchema,
} from "../core/checks/setting_trust.ts";
import { type Box, boxSchema, isOpen } from "../core/tasks/box.ts";
import { isNewTask } from "../core/tasks/dropped.ts";
import type { Project } from "./project.ts";
import { fromFile, type Source } from "./setting_sources.ts";
import { keyOf, type SettingName } from "./settings_table.ts";
import { StateFile } from "./state_file.ts";
import { readTaskFile } from "./task_file.ts";

const maybeText = z.optional(z.string());

const schema = z.object({
  /** The files, when ralph last looked. */
  seen: settingFilesSchema,
  /** An agent has been at work since that look, on this plan and from this place in git. */
  inFlight: z.optional(z.object({ plan: maybeText, boxes: z.array(boxSchema), branch: maybeText, head: maybeText })),
  changes: z.array(settingChangeSchema),
  /** The boxes of each plan whose front matter an agent has changed, when ralph last looked. */
  plans: z.optional(z.record(z.string(), z.array(boxSchema))),
});

export type AgentsSettings = z.infer<typeof schema>;

export const agentsSettingsFile = ({ privateDir }: Project): StateFile<AgentsSettings> =>
  new StateFile(join(privateDir, "settings.json"), schema);

function isReplaced(dir: string, plan: string, boxes: Box[]): boolean {
  const now = readTaskFile(resolve(dir, plan)).boxes;
  return boxes.length > 0 && now.some(isOpen) && isNewTask(boxes, now);
}

/** A task that has replaced the one that an agent worked on is the user's, with its front matter. */
export function readAgentsSettings(project: Project): AgentsSettings {
  const record = agentsSettingsFile(project).read() ?? { seen: {}, changes: [] };
  const { inFlight, plans = {} } = record;
  if (inFlight?.plan && isReplaced(project.dir, inFlight.plan, inFlight.boxes)) delete record.seen[inFlight.plan];
  const replaced = Object.keys(plans).filter((plan) => isReplaced(project.dir, plan, plans[plan]));
  const files = readSettingFiles(project.dir, replaced);
  return { ...record, changes: record.changes.filter((change) => !isInFiles(change, files)) };
}

/** Of two spellings of a setting in one file, the first counts. */
const valuesOf = ({ values }: Source): SettingFiles[string] =>
  Object.fromEntries(values.toReversed().map(({ name, raw }) => [name, raw]));

/** The files as they are now, or as `versions` has them. */
export const readSettingFiles = (dir: string, files: string[], versions?: Map<string, Uint8Array>): SettingFiles =>
  Object.fromEntries(files.map((file) => [file, valuesOf(fromFile(dir, file, versions?.get(file)))]));

/** The changes that `files` have now, with those of an agent that is still at work, or was killed. */
export function standingChanges({ seen, inFlight, changes }: AgentsSettings, files: SettingFiles): SettingChange[] {
  return (inFlight ? afterAgent(changes, seen, files) : changes).filter((change) => isInFiles(change, files));
}

/** A file's settings, with those that an agent has changed as they were before. */
export function trustedSource(dir: string, file: string, record: AgentsSettings): Source {
  const source = fromFile(dir, file);
  let { values } = source;
  for (const change of standingChanges(record, { [file]: valuesOf(source) })) {
    const name = change.name as SettingName;
    values = values.filter((value) => value.name !== name);
    if (change.trusted !== undefined) values.push({ name, raw: change.trusted, where: `"${keyOf(name)}" in ${file}` });
  }
  return { ...source, values };
}

// Settings are in files that an agent can write to. These rules keep it from choosing its own judge, limits or sandbox.
import * as z from "zod/mini";

/** One setting in one file, as an agent has written it, and as it was before. A value is missing where it is not set. */
export const settingChangeSchema = z.object({
  file: z.string(),
  name: z.string(),
  written: z.optional(z.unknown()),
  trusted: z.optional(z.unknown()),
  /** Where the file was last seen to say `written`. */
  branch: z.optional(z.string()),
});

export type SettingChange = z.infer<typeof settingChangeSchema>;

/** The values that each file gives, by the file's path and the setting's name. */
export const settingFilesSchema = z.record(z.string(), z.record(z.string(), z.unknown()));

export type SettingFiles = z.infer<typeof settingFilesSchema>;

const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

/** Whether the file still says what the agent wrote. */
export const isInFiles = ({ file, name, written }: SettingChange, files: SettingFiles): boolean =>
  file in files && isSame(files[file][name], written);

/** A change ends when the user edits its value. That another branch has another value is no such edit. */
export function afterUser(changes: SettingChange[], now: SettingFiles, branch?: string): SettingChange[] {
  return changes.flatMap((change) => {
    if (isInFiles(change, now)) return { ...change, branch };
    return change.file in now && change.branch === branch ? [] : change;
  });
}

/** Adds what an agent has made of the files that are in both `before` and `now`. */
export function afterAgent(
  changes: SettingChange[],
  before: SettingFiles,
  now: SettingFiles,
  branch?: string,
): SettingChange[] {
  let result = changes;
  for (const file of Object.keys(before).filter((file) => file in now)) {
    for (const name of Object.keys({ ...before[file], ...now[file] })) {
      const written = now[file][name];
      if (isSame(written, before[file][name])) continue;
      const alike = changes.filter((change) => change.file === file && change.name === name);
      const earlier = alike.find((change) => isInFiles(change, before));
      const trusted = earlier ? earlier.trusted : before[file][name];
      const outdated = alike.filter((change) => change === earlier || isInFiles(change, now));
      result = result.filter((change) => !outdated.includes(change));
      if (!isSame(written, trusted)) result.push({ file, name, written, trusted, branch });
    }
  }
  return result;
}

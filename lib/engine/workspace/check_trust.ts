import type { Box } from "../../core/tasks/box.ts";
import { type Config, isFromUser } from "../../store/settings.ts";
import type { TaskState } from "./task_state.ts";

// The check is named in files that the agent can write to. These rules keep it from choosing its own judge.

type CheckRecord = Pick<TaskState, "fileCheck" | "checkChange">;

/** The user changed the files, so what they say now is trusted. */
export function userSetCheck(record: CheckRecord, fileCheck: string | undefined): void {
  if (fileCheck !== record.fileCheck) record.checkChange = undefined;
  record.fileCheck = fileCheck;
}

/** An agent may have changed the files. True when it named another check than the trusted one. */
export function agentSetCheck(record: CheckRecord, fileCheck: string | undefined): boolean {
  if (fileCheck === record.fileCheck) return false;
  const { trusted } = record.checkChange ?? { trusted: record.fileCheck };
  record.checkChange = trusted === fileCheck ? undefined : { trusted };
  record.fileCheck = fileCheck;
  return record.checkChange !== undefined;
}

/** The check that decides this run. One given with --check also settles a dispute, for later runs too. */
export function chooseCheck(record: CheckRecord, config: Config): string | undefined {
  if (!isFromUser(config, "check")) return record.checkChange ? record.checkChange.trusted : record.fileCheck;
  const { check } = config.settings;
  if (check && record.checkChange) record.checkChange = check === record.fileCheck ? undefined : { trusted: check };
  return check;
}

type OwnChecks = Pick<TaskState, "ownCheckChanges">;

/** The check that decides for a box. Once the file no longer says what an agent wrote, the user has had a say. */
export function ownCheckOf({ ownCheckChanges }: OwnChecks, { key, check }: Box): string | undefined {
  const change = ownCheckChanges?.[key];
  return change && change.fileCheck === check ? change.trusted : check;
}

/** Returns the boxes to which an agent has just given another check than the trusted one. */
export function agentSetOwnChecks(record: OwnChecks, before: Box[], after: Box[]): Box[] {
  const earlier = new Map(before.map((box) => [box.key, box]));
  return after.filter(({ key, check }) => {
    const old = earlier.get(key);
    if (old?.check === check) return false;
    const trusted = old && ownCheckOf(record, old);
    (record.ownCheckChanges ??= {})[key] = { fileCheck: check, trusted };
    return trusted !== check;
  });
}

/** The `prove_command` that trials run. */
export function chooseProveCommand({ prove = {} }: Pick<TaskState, "prove">, config: Config): string | undefined {
  if (isFromUser(config, "proveCommand")) return config.settings.proveCommand;
  return prove.checkChange ? prove.checkChange.trusted : prove.fileCheck;
}

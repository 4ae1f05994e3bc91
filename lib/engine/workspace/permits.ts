// The comments `changes-tests`, `model` and `final` grant an agent something, so they count only as the user wrote them.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { type Box, boxSchema, isOpen } from "../../core/tasks/box.ts";
import { familyOf } from "../../core/tasks/box_tree.ts";

const permitsSchema = z.pick(boxSchema, { changesTests: true, model: true, final: true });

/** By the keys of the boxes whose permits an agent has changed. */
export const permitChangesSchema = z.record(z.string(), z.object({ inFile: permitsSchema, trusted: permitsSchema }));

export type Permits = z.infer<typeof permitsSchema>;

interface PermitRecord {
  permitChanges?: z.infer<typeof permitChangesSchema>;
}

const writtenOn = ({ changesTests, model, final }: Permits): Permits => ({ changesTests, model, final });

/** Once the file no longer says what an agent wrote, the user has had a say. */
export function permitsOf({ permitChanges }: PermitRecord, box: Box): Permits {
  const change = permitChanges?.[box.key];
  const valueOf = <Name extends keyof Permits>(name: Name): Permits[Name] =>
    change && change.inFile[name] === box[name] ? change.trusted[name] : box[name];
  return { changesTests: valueOf("changesTests"), model: valueOf("model"), final: valueOf("final") };
}

/** The model that the user has named for the box, or else for an open box that it is nested in or holds. */
export function modelFor(record: PermitRecord, box: Box, boxes: Box[]): string | undefined {
  const family = familyOf(box, boxes).filter(isOpen);
  const parents = family.filter(({ depth }) => depth < box.depth).reverse();
  const parts = family.filter(({ depth }) => depth > box.depth);
  return [box, ...parents, ...parts].map((one) => permitsOf(record, one).model).find(Boolean);
}

export const hasAgentsPermits = (record: PermitRecord, box: Box): boolean =>
  !isDeepStrictEqual(permitsOf(record, box), writtenOn(box));

function trust(record: PermitRecord, box: Box, trusted: Permits): void {
  record.permitChanges ??= {};
  record.permitChanges[box.key] = { inFile: writtenOn(box), trusted };
}

/** Once the user has changed a comment, whoever writes it next answers for it. */
export function userSetPermits(record: PermitRecord, boxes: Box[]): void {
  for (const box of boxes) if (record.permitChanges?.[box.key]) trust(record, box, permitsOf(record, box));
}

/** Returns the boxes to which an agent has just given other permits than the trusted ones. */
export function agentSetPermits(record: PermitRecord, before: Box[], after: Box[]): Box[] {
  const earlier = new Map(before.map((box) => [box.key, box]));
  const changed = after.filter((box) => !isDeepStrictEqual(writtenOn(earlier.get(box.key) ?? {}), writtenOn(box)));
  for (const box of changed) {
    const old = earlier.get(box.key);
    trust(record, box, old ? permitsOf(record, old) : {});
  }
  return changed.filter((box) => hasAgentsPermits(record, box));
}

/** What the box's comments allow, as a predicate with the box as its subject. */
export const describePermits = ({ changesTests, model, final }: Permits): string =>
  [changesTests && "may change tests", model && `starts on ${model}`, final && "is final"].filter(Boolean).join(
    ", and ",
  ) ||
  "is not final, and has neither a model of its own nor leave to change tests";

// What each tick stands on is in the task's record, which a fresh machine lacks. So the pull request carries a copy.
import { Buffer } from "node:buffer";
import { deflateSync, inflateSync } from "node:zlib";
import * as z from "zod/mini";
import { type BoxStates, groundsOf } from "../../core/loop/box_state.ts";
import { type Grounds, groundsSchema } from "../../core/loop/proof.ts";
import { type Box, type BoxKey, isTicked, withKeys } from "../../core/tasks/box.ts";
import { maskAll } from "../../system/secrets.ts";

const MOST_CHARACTERS = 20_000;
const MOST_BYTES = 2 ** 22;
const LINE = /^<!-- ralph:labels ([\w+/=]+) -->/m;

const schema = z.record(z.string(), groundsSchema);

/** A box's key depends on its history. These depend on the plan's words alone, and are the same on every machine. */
const portableKeys = (boxes: readonly Box[]): BoxKey[] =>
  withKeys(boxes.map((box) => ({ ...box, key: "" }))).map(({ key }) => key);

/** A hidden line for the pull request's body. It is empty where there is nothing to keep, or too much. */
export function labelsLine(boxes: readonly Box[], states: BoxStates): string {
  const keys = portableKeys(boxes);
  const known = boxes.map((box, index) => [keys[index], maskAll(groundsOf(states, box))]).filter(([, one]) => one);
  const packed = deflateSync(JSON.stringify(Object.fromEntries(known))).toString("base64");
  return known.length > 0 && packed.length <= MOST_CHARACTERS ? `\n<!-- ralph:labels ${packed} -->\n` : "";
}

function unpack(body: string): z.infer<typeof schema> {
  try {
    const packed = Buffer.from(LINE.exec(body)?.[1] ?? "", "base64");
    return schema.parse(JSON.parse(inflateSync(packed, { maxOutputLength: MOST_BYTES }).toString()));
  } catch {
    // The line is missing, or someone has edited it. The boxes are then only claimed.
    return {};
  }
}

export const lacksLabel = (box: Box, states: BoxStates): boolean => isTicked(box) && !groundsOf(states, box);

/** What a pull request's body says of the ticked boxes that the record knows nothing of. */
export function labelsIn(body: string, boxes: readonly Box[], states: BoxStates): Map<BoxKey, Grounds> {
  const kept = unpack(body);
  const keys = portableKeys(boxes);
  return new Map(
    boxes.flatMap((box, index) => lacksLabel(box, states) && kept[keys[index]] ? [[box.key, kept[keys[index]]]] : []),
  );
}

import { type Box, isOpen, isTicked, withKeys } from "./box.ts";
import { losesComments } from "./box_comments.ts";
import { cutsDetails } from "./box_details.ts";
import { pairBoxes } from "./box_pairing.ts";

const STRUCK = /~~(.+?)~~|<(?:s|del|strike)>([^<]*)<\//gs;
const WAIVER_WORDS = "skipp(?:ed|ing)|won['’]?t (?:do|fix|implement)|wontfix|n/a|not (?:needed|required|applicable|" +
  "necessary|done|implemented|possible)|no longer (?:needed|required)|out of scope|deferred|postponed|descoped|" +
  "cancell?ed|dropped|obsolete";
/** A note that is a waiver, as in "(skipped: too hard)", unlike "(skipped rows are logged)". */
const WAIVER = new RegExp(
  `(?:^|[(\\[:;,—–]|\\s-)[\\s*_]{0,4}(?:${WAIVER_WORDS})[*_]{0,2}(?:$|\\s?[)\\]:;,.—–]|\\s(?:-|(?:for|to|until|because|as|since)\\b))`,
  "i",
);

/** Such as "(pending, paid, cancelled)". */
const LIST_OF_WORDS = /\([\w`-]+(?:, (?:and |or )?[\w`-]+){2,}\)/g;

const saysWaived = ({ description }: Box): boolean => WAIVER.test(description.replace(LIST_OF_WORDS, ""));

/** What an iteration did to the boxes. `ticked` holds boxes of `after`, `dropped` open boxes of `before`. */
export function compareBoxes(before: readonly Box[], after: readonly Box[]): { ticked: Box[]; dropped: Box[] } {
  const { pairs, merged } = pairBoxes(before, after);
  const notNewlyDone = new Set<Box>();
  const dropped: Box[] = [];
  const added = new Set(after).difference(new Set(pairs.values()));
  for (const old of before) {
    const now = pairs.get(old) ?? merged.get(old);
    const waived = now !== undefined && isWaived(old, now);
    if (now && (waived || isTicked(old))) notNewlyDone.add(now);
    const isKept = now && !waived && now.status !== "skipped" && !oversteps(old, now) && !cutsDetails(old, now, added);
    if (isOpen(old) && !isKept) dropped.push(old);
  }
  return { ticked: after.filter((box) => isTicked(box) && !notNewlyDone.has(box)), dropped };
}

/** Follows boxes through edits, one to one. An open box whose new text calls the work off has no match. */
export function matchBoxes(before: readonly Box[], after: readonly Box[]): Map<Box, Box> {
  const { pairs } = pairBoxes(before, after);
  return new Map([...pairs].filter(([old, now]) => !isWaived(old, now)));
}

/** Hands the keys of `before` on to `after`. One of the `lost` boxes gets its key back when it returns. */
export function carryKeys(before: readonly Box[], after: readonly Box[], lost: readonly Box[]): Box[] {
  const keys = new Map([...pairBoxes(before, after).pairs].map(([old, now]) => [now, old.key]));
  const inUse = new Set(keys.values());
  const returned = pairBoxes(lost.filter(({ key }) => !inUse.has(key)), after.filter((box) => !keys.has(box)));
  for (const [old, now] of returned.pairs) keys.set(now, old.key);
  return withKeys(after.map((box) => ({ ...box, key: keys.get(box) ?? "" })), [...before, ...lost]);
}

/** Its comments are the user's terms, and a box that is for a person is not an agent's to tick. */
const oversteps = (old: Box, now: Box): boolean => losesComments(old, now) || (old.human === true && isTicked(now));

function isWaived(old: Box, now: Box): boolean {
  if (!isOpen(old) || old.description === now.description) return false;
  if (isStruckOut(now) && !isStruckOut(old)) return true;
  // While the box stays open it still blocks, whatever its note says.
  return isTicked(now) && saysWaived(now) && !saysWaived(old);
}

/** Some people strike out what they have finished, so a ticked box with nothing else to say is not struck out. */
function isStruckOut(box: Box): boolean {
  const struck = [...box.description.matchAll(STRUCK)].map((match) => match[1] ?? match[2]).join("");
  const rest = box.description.replace(STRUCK, "").replace(/(?:s|del|strike)>/g, "");
  if (struck === "") return false;
  const saysDone = !/\p{L}/u.test(rest) || /^\P{L}*(?:done|completed?|fixed|finished|implemented|see)\b/iu.test(rest);
  if (isTicked(box) && saysDone) return false;
  const opensStruck = /^[*_]*(?:~~|<)/.test(box.description);
  return struck.length > rest.length || (opensStruck && struck.includes(" "));
}

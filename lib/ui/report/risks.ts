// Which boxes are the likeliest to be wrong, and why. This only sorts and remarks, and blocks nothing.
import { WEAKENED } from "../../core/loop/proof.ts";
import type { Report } from "../../core/record/report.ts";
import type { ReportBox } from "../../core/record/report_boxes.ts";
import { quoteTitle } from "../../core/tasks/box.ts";
import { formatCount, listSome, plural } from "../../core/text/format.ts";
import { shorten } from "../../core/text/plain_text.ts";
import { labelOf } from "./labels.ts";
import { proofWords, untestedLines, warnings } from "./wording.ts";

const LARGE_CHANGE = 300;
const SEVERAL_ATTEMPTS = 3;

/** A box's reasons add up, so two lesser ones may outrank a greater. */
const WEIGHTS = {
  weakened: 100,
  claimed: 50,
  untested: 40,
  doubt: 30,
  remark: 25,
  large: 20,
  attempts: 15,
  unproved: 10,
  unwatched: 1,
};

export interface Risk {
  kind: keyof typeof WEIGHTS;
  text: string;
}

/** A box's own entry shows these as its evidence. */
export const IN_EVIDENCE: Risk["kind"][] = ["claimed", "untested", "unproved"];

const DOUBT = new RegExp(
  String.raw`\b(?:not (?:sure|certain|confident)|unsure|uncertain|unverified|I (?:assumed?|guessed)|workaround|` +
    String
      .raw`(?:could ?n[o']t|did ?n[o']t|have ?n[o']t|unable to|not able to) (?:verif|test|run|check|confirm|reproduce)\w*|` +
    String.raw`only a (?:stub|placeholder)|(?:may|might) (?:not|be wrong|break|need)|double-check)`,
  "i",
);

/** The first sentence of an agent's closing words in which it doubts its own work. */
export const doubtIn = (words: string): string | undefined =>
  words.replaceAll("’", "'").split(/(?<=[.!?])\s+|\n/).find((sentence) => DOUBT.test(sentence))?.replace(
    /^[\s*-]+/,
    "",
  );

/** Nobody expects a test of a manual, a setting, an upgrade or a new layout. */
const isRoutine = ({ kind }: ReportBox): boolean => Boolean(kind) && kind !== "code" && kind !== "tests";

/** The greatest first. */
export function risksOf(box: ReportBox, report: Report): Risk[] {
  const { proof, evidence, untested = [], attempts = 0, lines_changed, remarks = [] } = box;
  const label = labelOf(box, report);
  const isWork = Boolean(proof) && label !== "ticked";
  const isCode = isWork && !isRoutine(box);
  const doubt = isCode && doubtIn(box.summary ?? "");
  const isLarge = isCode && (lines_changed ?? 0) >= LARGE_CHANGE;
  const isUnproved = isCode && (label === "checked" || label === "unchanged") && evidence !== WEAKENED;
  const withEvidence = [proofWords(box), evidence].filter(Boolean).join(": ");
  const texts: Partial<Record<Risk["kind"], string | string[] | false>> = {
    weakened: box.weakened_tests && "it weakened the tests",
    claimed: isCode && label === "claimed" && withEvidence,
    untested: untested.length > 0 && `no test runs ${listSome(untestedLines(untested), 4)}`,
    doubt: doubt && `its agent had doubts: “${shorten(doubt, 160)}”`,
    remark: remarks,
    large: isLarge && `a large change, of ${formatCount(lines_changed ?? 0)} lines of code`,
    attempts: isCode && attempts >= SEVERAL_ATTEMPTS && `it took ${attempts} attempts`,
    unproved: isUnproved && withEvidence,
  };
  return (Object.keys(WEIGHTS) as Risk["kind"][])
    .flatMap((kind) => [texts[kind] || []].flat().map((text) => ({ kind, text })));
}

/** Something to read before merging. It is of the task as a whole where it has no boxes. */
export interface Look {
  boxes: ReportBox[];
  risks: Risk[];
  weight: number;
}

const weightOf = (risks: Risk[]): number => risks.reduce((sum, { kind }) => sum + WEIGHTS[kind], 0);

/** The size of a change breaks a tie. */
const byRisk = (a: Look, b: Look): number =>
  b.weight - a.weight || (b.boxes[0]?.lines_changed ?? 0) - (a.boxes[0]?.lines_changed ?? 0);

function looksAtTask(report: Report): Look[] {
  const { test_changes = [], no_verify = [] } = report;
  const hooks = no_verify.length > 0
    ? [`git's hooks were skipped with --no-verify, in iteration ${listSome(no_verify.map(String), 10)}`]
    : [];
  const unwatched = Map.groupBy(report.boxes.filter((box) => box.untested_unknown), (box) => box.untested_unknown);
  const risks: Risk[] = [
    ...warnings(report).flatMap(([name, items]) =>
      items.map((item): Risk => ({ kind: name === "Accepted" ? "remark" : "weakened", text: `${name}: ${item}` }))
    ),
    ...[...hooks, ...test_changes].map((text): Risk => ({ kind: "remark", text })),
    ...[...unwatched].map(([why, { length }]): Risk => ({
      kind: "unwatched",
      text: `The untested functions of ${plural(length, "box", "boxes")} are not known, since ${why}`,
    })),
  ];
  return risks.map((risk) => ({ boxes: [], risks: [risk], weight: weightOf([risk]) }));
}

/** The riskiest first. Boxes with the very same reasons share one entry, so that they do not bury the rest. */
export function lookAt(report: Report): Look[] {
  const rated = report.boxes.map((box) => ({ box, risks: risksOf(box, report) })).filter(({ risks }) =>
    risks.length > 0
  );
  const alike = Map.groupBy(rated, ({ risks }) => JSON.stringify(risks));
  const looks = [...alike.values()].map((group) => ({
    boxes: group.map(({ box }) => box).sort((a, b) => (b.lines_changed ?? 0) - (a.lines_changed ?? 0)),
    risks: group[0].risks,
    weight: weightOf(group[0].risks),
  }));
  return [...looks, ...looksAtTask(report)].sort(byRisk);
}

export const severityOf = ({ weight }: Look): "high" | "medium" | "low" =>
  weight >= WEIGHTS.untested ? "high" : weight >= WEIGHTS.attempts ? "medium" : "low";

export function tellLook({ boxes, risks }: Look): string {
  const reasons = risks.map(({ text }) => text).join("; ");
  return boxes.length > 0 ? `${listSome(boxes.map(quoteTitle), 3)}: ${reasons}` : reasons;
}

/** The ticked boxes that are left out of "Look at these" for their kind. */
export const foldedAway = (report: Report): ReportBox[] =>
  report.boxes.filter((box) => box.proof && isRoutine(box) && risksOf(box, report).length === 0);

const KIND_WORDS: Record<string, string> = { dependencies: "upgrades", config: "settings", format: "formatting" };

/** Such as "3 boxes changed only docs or formatting". */
export function tellFolded(boxes: ReportBox[]): string {
  const kinds = new Set(boxes.flatMap(({ kind }) => kind ? KIND_WORDS[kind] ?? kind : []));
  return `${plural(boxes.length, "box", "boxes")} changed only ${
    new Intl.ListFormat("en-GB", { type: "disjunction" }).format(kinds)
  }`;
}

/** "Look at these" as sentences. */
export function lookLines(report: Report): string[] {
  const looks = lookAt(report).map(tellLook);
  const folded = foldedAway(report);
  return looks.length > 0 && folded.length > 0 ? [...looks, `Not listed: ${tellFolded(folded)}.`] : looks;
}

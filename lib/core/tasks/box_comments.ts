import type { Box } from "./box.ts";

/** What the comments in a box's first paragraph say of the box. */
export type BoxComments = Pick<Box, "id" | "needs" | "human" | "check" | "group" | "changesTests" | "model" | "final">;

export interface CommentReading {
  comments: BoxComments;
  /** For comments that look as if they were meant for ralph. */
  warnings: string[];
  /** For a comment that could mean either of two opposites. */
  refusal?: string;
}

/** A comment in backticks is only spoken of. Backticks on different lines hide no comment, since one may be a stray. */
const COMMENT = /`[^`\n]*`|`(?:(?!<!--)[^`])*`|<!--(.*?)(-->|$)/gs;
const GROUP = /^group\s*:\s*(\d{1,15})$/i;
/** Punctuation sets a reason apart from a note such as "human readable". */
const HUMAN = /^humans?(?:[ _-]only)?(?:$|(?:\s*[:=(,;.!—–]|\s+-+)\s*(.*))/is;
/** Matches "no" and "not needed", but not a reason such as "no API for this". */
const DENIAL =
  /^["'`]?(?:(?:no?|nope|not|false|off|0|none|null|never|n\/a)(?:$|\s*[^\w\s-]|\s+-)|(?:no|not|no longer) (?:need|needed|required|necessary|human|any ?more)\b)/i;
const ID = /^(?!line_\d+$)[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u;
/** One word, perhaps in quotes. */
const MODEL = /^(["'`]?)([^\s"'`]+)\1$/;
const NEAR_MISSES: [RegExp, string][] = [
  [
    /^(?:need|needs|after|deps?|depends?(?:[ _-]?on)?|dependencies|requires?|blocked[ _-]?by|waits?[ _-]?for)\s*[:=]|^needs \S+$/i,
    "needs: NAME, NAME",
  ],
  [/^(?:ids?|name|key)\s*[:=]|^id \S+$/i, "id: NAME"],
  [/^humans?\s|^(?:manual|person)(?:[ _-]only)?\s*(?:[:=].*)?$/is, "human"],
  [/^(?:models?|agent)\s*[:=]|^model \S+$/i, "model: NAME"],
  [/^(?:checks?|tests?|test_command|verify)\s*[:=]/i, "check: COMMAND"],
  [/^(?:final(?:[ _-](?:box|review|look))?|last[ _-]look)\s*(?:[:=].*)?$/is, "final"],
  [/^changes?[ _-]?tests?\b/i, "changes-tests"],
];

/** The words of each comment, on one line. A comment that is never closed ends with its line. */
function commentsIn(text: string): string[] {
  return [...text.matchAll(COMMENT)].map(([, written = "", closing]) => {
    const lines = written.normalize("NFC").split("\n", closing ? undefined : 1);
    return lines.map((line) => line.trim()).join(" ").trim();
  });
}

/** `text` is all of the box's first paragraph that follows its mark. */
export function readBoxComments(text: string): CommentReading {
  const comments: BoxComments = {};
  const warnings: string[] = [];
  let refusal: string | undefined;
  if (!text.includes("<!--")) return { comments, warnings };
  for (const words of commentsIn(text)) {
    const [, key = "", value = ""] = /^(id|needs|check|model)\s*:\s*(.+)$/is.exec(words) ?? [];
    const human = HUMAN.exec(words);
    const group = GROUP.exec(words);
    const quoted = `<!-- ${words.slice(0, 60)} -->`;
    if (human) {
      // A denial sets `human` too, so that an agent gains nothing by writing one.
      comments.human = true;
      if (DENIAL.test(human[1] ?? "")) {
        refusal ??=
          `${quoted} leaves unclear whose box this is. Write <!-- human --> for yours, or no such comment for an agent's`;
      }
    } else if (/^changes-tests$/i.test(words)) comments.changesTests = true;
    else if (/^final$/i.test(words)) comments.final = true;
    else if (group) comments.group ??= Number(group[1]);
    else if (key.toLowerCase() === "id" && ID.test(value)) comments.id = value;
    else if (key.toLowerCase() === "model" && MODEL.test(value)) comments.model = value.replace(MODEL, "$2");
    else if (key.toLowerCase() === "check") {
      const command = value.replace(/^`([^`]+)`$/, "$1");
      comments.check = comments.check ? `${comments.check} && ${command}` : command;
    } else if (key.toLowerCase() === "needs") {
      comments.needs = [...comments.needs ?? [], ...value.match(/[^\s,;]+/g) ?? []];
    } else {
      const meant = NEAR_MISSES.find(([shape]) => shape.test(words))?.[1];
      if (meant) warnings.push(`${quoted} means nothing to ralph. Write <!-- ${meant} -->`);
    }
  }
  return { comments, warnings, refusal };
}

/** Whether an edit has taken away something that the comments said. */
export const losesComments = (old: Box, now: Box): boolean =>
  (old.human === true && !now.human) ||
  (!old.isNumbered &&
    ((old.id !== undefined && now.id !== old.id) || (old.needs ?? []).some((id) => !now.needs?.includes(id))));

/** The box's wording with its comments, as it would be written. */
export function withComments({ description, id, needs, human, check, changesTests, model, final }: Box): string {
  const comments = [
    id && `id: ${id}`,
    needs && `needs: ${needs.join(", ")}`,
    human && "human",
    check && `check: ${check}`,
    changesTests && "changes-tests",
    model && `model: ${model}`,
    final && "final",
  ].filter(Boolean);
  return [description, ...comments.map((comment) => `<!-- ${comment} -->`)].join(" ");
}

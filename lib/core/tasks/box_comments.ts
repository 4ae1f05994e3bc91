import type { Box } from "./box.ts";

/** What the comments on a box's line say of it. */
export type BoxComments = Pick<Box, "id" | "needs" | "human" | "check">;

/** A comment in backticks is only spoken of. */
const COMMENT = /`[^`]*`|<!--(.*?)(?:-->|$)/gs;
const ID = /^(?!line_\d+$)[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u;
const NEAR_MISSES: [RegExp, string][] = [
  [
    /^(?:need|needs|after|deps?|depends?(?:[ _-]?on)?|dependencies|requires?|blocked[ _-]?by|waits?[ _-]?for)\s*[:=]|^needs \S+$/i,
    "needs: NAME, NAME",
  ],
  [/^(?:ids?|name|key)\s*[:=]|^id \S+$/i, "id: NAME"],
  [/^(?:humans?|manual|person)(?:[ _-]only)?\s*(?:[:=].*)?$/is, "human"],
  [/^(?:checks?|tests?|test_command|verify)\s*[:=]/i, "check: COMMAND"],
];

/** `text` follows the box's mark. `warnings` are for comments that look as if they were meant for ralph. */
export function readBoxComments(text: string): { comments: BoxComments; warnings: string[] } {
  const comments: BoxComments = {};
  const warnings: string[] = [];
  if (!text.includes("<!--")) return { comments, warnings };
  for (const [, written = ""] of text.matchAll(COMMENT)) {
    const words = written.normalize("NFC").trim();
    const [, key = "", value = ""] = /^(id|needs|check)\s*:\s*(.+)$/is.exec(words) ?? [];
    if (/^human$/i.test(words)) comments.human = true;
    else if (key.toLowerCase() === "id" && ID.test(value)) comments.id = value;
    else if (key.toLowerCase() === "check") {
      const command = value.replace(/^`([^`]+)`$/, "$1");
      comments.check = comments.check ? `${comments.check} && ${command}` : command;
    } else if (key.toLowerCase() === "needs") {
      comments.needs = [...comments.needs ?? [], ...value.match(/[^\s,;]+/g) ?? []];
    } else {
      const meant = NEAR_MISSES.find(([shape]) => shape.test(words))?.[1];
      if (meant) warnings.push(`<!-- ${words.slice(0, 60)} --> means nothing to ralph. Write <!-- ${meant} -->`);
    }
  }
  return { comments, warnings };
}

/** Whether an edit has taken away something that the comments said. */
export const losesComments = (old: Box, now: Box): boolean =>
  (old.human === true && !now.human) ||
  (!old.isNumbered &&
    ((old.id !== undefined && now.id !== old.id) || (old.needs ?? []).some((id) => !now.needs?.includes(id))));

/** The box's wording with its comments, as it would be written. */
export function withComments({ description, id, needs, human, check }: Box): string {
  const comments = [
    id && `id: ${id}`,
    needs && `needs: ${needs.join(", ")}`,
    human && "human",
    check && `check: ${check}`,
  ].filter(Boolean);
  return [description, ...comments.map((comment) => `<!-- ${comment} -->`)].join(" ");
}

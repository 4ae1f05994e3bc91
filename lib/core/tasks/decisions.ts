// A question is a box for a person. Once it is ticked, it and the lines beneath it are a decision.
import { oneLine } from "../text/plain_text.ts";
import type { TextEdit } from "../text/text_file.ts";
import { type Box, isTicked } from "./box.ts";
import { withoutComments } from "./box_line.ts";
import { lastLineOf } from "./task_text.ts";

const ANSWER = /^[\s>]*Answer:/;

export const isDecision = (box: Box): boolean => box.isQuestion === true && isTicked(box);

/** A box as it is written, without its mark and its comments. */
export const questionText = (written: string): string => withoutComments(written).replace(/^[^[]*\[.*?\]\s*/, "");

/** On one line and with no comment, an answer can be neither a box nor a box's terms. */
export const answerLine = (answer: string): string => `Answer: ${oneLine(answer, Infinity).replaceAll("<!--", "‹!--")}`;

/** Writes an answer beneath its question, in place of any earlier one. */
export function answerEdit(text: string, boxes: readonly Box[], question: Box, answer: string): TextEdit {
  const lines = text.split("\n");
  const nextBox = boxes.find(({ line }) => line > question.line)?.line ?? Infinity;
  const own = lines.slice(question.line - 1, Math.min(lastLineOf(lines, question, boxes), nextBox - 1));
  const indent = own[0].slice(0, own[0].indexOf("[")).replace(/[^\t>]/g, " ");
  const written = indent + answerLine(answer);
  const earlier = own.findIndex((line) => ANSWER.test(line));
  if (earlier > 0) return { line: question.line + earlier, column: 0, length: own[earlier].length, text: written };
  const last = own.findLastIndex((line) => line.trim() !== "");
  return { line: question.line + last, column: own[last].length, length: 0, text: `\n${written}` };
}

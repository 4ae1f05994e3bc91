import { diffWordsWithSpace, parsePatch, type StructuredPatchHunk } from "diff";
import { plural } from "../../../core/text/format.ts";
import { type Html, tag } from "./html.ts";

const MOST_LINES_OF_A_FILE = 400;
const MOST_FILES = 50;
const LONGEST_LINE = 500;

/** How many more lines the page has room for. */
export interface Room {
  lines: number;
}

/** A line that replaces exactly one other has the words marked that differ. */
function marked(lines: string[], at: number): Html {
  const [sign, text] = [lines[at][0], lines[at].slice(1, LONGEST_LINE) + (lines[at].length > LONGEST_LINE ? "…" : "")];
  const first = sign === "-" ? at : at - 1;
  const signs = [-1, 0, 1, 2].map((step) => lines[first + step]?.[0] ?? " ").join("");
  if (!/^[^-]-\+[^+]$/.test(signs) || !"+-".includes(sign) || (lines[first] + lines[first + 1]).length > LONGEST_LINE) {
    return tag`${text}`;
  }
  const words = diffWordsWithSpace(lines[first].slice(1), lines[first + 1].slice(1));
  return tag`${
    words.filter(({ added, removed }) => sign === "-" ? !added : !removed)
      .map(({ value, added, removed }) => added || removed ? tag`<mark>${value}</mark>` : value)
  }`;
}

function rowsOf({ oldStart, newStart, lines }: StructuredPatchHunk, most: number): Html[] {
  let [before, after] = [oldStart, newStart];
  return lines.slice(0, most).flatMap((line, at) => {
    const sign = line[0] ?? " ";
    if (sign === "\\") return [];
    const number = sign === "-" ? before : after;
    before += Number(sign !== "+");
    after += Number(sign !== "-");
    const kind = `${sign === "+" ? "added" : sign === "-" ? "removed" : "same"}${at === 0 ? " hunk" : ""}`;
    return tag`<tr class="${kind}"><td>${number}<td>${sign}<td>${line ? marked(lines, at) : ""}`;
  });
}

function fileDiff(patch: string, room: Room, seeAll: string): Html {
  const [{ hunks = [], oldFileName, newFileName } = {}] = parsePatch(patch);
  const names = [oldFileName, newFileName].flatMap((name) =>
    name && name !== "/dev/null" ? name.replace(/^[ab]\//, "") : []
  );
  const total = hunks.reduce((sum, { lines }) => sum + lines.length, 0);
  let left = Math.min(MOST_LINES_OF_A_FILE, room.lines);
  const shown = Math.min(total, left);
  const rows = hunks.flatMap((hunk) => rowsOf(hunk, Math.max(0, (left -= hunk.lines.length) + hunk.lines.length)));
  room.lines -= shown;
  const note = /^Binary files /m.test(patch)
    ? "This file is binary or very large, and is not shown."
    : total === 0
    ? "Its text has not changed."
    : shown < total && `Cut: ${plural(total - shown, "more line")}. ${seeAll}`;
  return tag`<figure><figcaption>${[...new Set(names)].join(" → ") || patch.split("\n")[0]}</figcaption>${
    rows.length > 0 && tag`<table class="diff">${rows}</table>`
  }${note && tag`<p class="note">${note}</p>`}</figure>`;
}

/** `patch` is git's. `seeAll` says where the rest is, should any be cut. */
export function renderDiff(patch: string, room: Room, seeAll: string): Html {
  const files = patch.split(/^(?=diff --git )/m).filter(Boolean);
  const more = files.length > MOST_FILES &&
    tag`<p class="note">Cut: ${plural(files.length - MOST_FILES, "more file")}. ${seeAll}</p>`;
  return tag`${files.slice(0, MOST_FILES).map((file) => fileDiff(file, room, seeAll))}${more}`;
}

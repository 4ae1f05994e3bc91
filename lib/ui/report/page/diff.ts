import { parsePatch, type StructuredPatch } from "diff";
import { roleOf } from "../../../core/checks/file_change.ts";
import { isLockFile } from "../../../core/checks/lock_files.ts";
import type { Untested } from "../../../core/loop/proof.ts";
import { formatCount, plural } from "../../../core/text/format.ts";
import { patchFiles } from "../../../core/text/patch.ts";
import { showControls } from "../../../core/text/plain_text.ts";
import { type Html, prose, tag } from "./html.ts";
import { type Line, linesOf, markUntested, renderHunk } from "./hunk.ts";

const MOST_ROWS_OF_A_FILE = 1500;
const MOST_FILES = 300;
/** A long line is shown whole, and takes the room of the rows that it wraps to. */
const ROW_LENGTH = 200;

const MODES: Record<string, string> = { 100755: "executable", 120000: "symbolic link", 160000: "submodule" };

/** How many more rows the page has room for, and for how many with syntax colours. */
export interface Room {
  rows: number;
  colouredRows: number;
}

export interface FileDiff {
  path: string;
  /** What git's headers say of it, such as "new" or "binary". */
  facts: string[];
  hunks: Line[][];
  added: number;
  removed: number;
}

function factsOf(file: StructuredPatch, text: string): string[] {
  const { isCreate, isDelete, isRename, isBinary, oldMode = "", newMode = "", oldFileName = "" } = file;
  const mode = newMode || oldMode || (/\nindex \S+ (\d+)(?:\n|$)/.exec(text)?.[1] ?? "");
  const hasNewMode = oldMode && newMode && oldMode !== newMode;
  return [
    isCreate && "new",
    isDelete && "deleted",
    isRename && `renamed from ${showControls(oldFileName.replace(/^a\//, ""))}`,
    hasNewMode ? (newMode === "100755" ? "now executable" : "no longer executable") : MODES[mode],
    isBinary && "binary or over 1 MB",
    (isCreate || isDelete) && !isBinary && file.hunks.length === 0 && "empty",
  ].flatMap((fact) => fact || []);
}

/** `patch` is git's. */
export function readPatch(patch: string): FileDiff[] {
  return patchFiles(patch).map((text) => {
    const [file] = parsePatch(text);
    const name = (file.isDelete ? file.oldFileName : file.newFileName) ?? text.split("\n")[0];
    const hunks = file.hunks.map(linesOf);
    const count = (wanted: string): number => hunks.flat().filter(({ sign }) => sign === wanted).length;
    return {
      path: name.replace(/^[ab]\//, ""),
      facts: factsOf(file, text),
      hunks,
      added: count("+"),
      removed: count("-"),
    };
  });
}

export function renderCounts(files: FileDiff[]): Html {
  const sum = (side: "added" | "removed"): number => files.reduce((sum, file) => sum + file[side], 0);
  const count = (side: "added" | "removed", sign: string): Html | false =>
    sum(side) > 0 && tag`<span class="${side}">${sign}${formatCount(sum(side))}</span>`;
  return tag`<span class="counts">${count("added", "+")} ${count("removed", "−")}</span>`;
}

/** The first lines of the hunks, as far as there is room. */
function fitting(hunks: Line[][], room: Room): Line[][] {
  let left = Math.min(MOST_ROWS_OF_A_FILE, room.rows);
  const fits = ({ text }: Line): boolean => {
    const rows = 1 + Math.floor(text.length / ROW_LENGTH);
    left -= rows;
    if (left >= 0) room.rows -= rows;
    return left >= 0;
  };
  return hunks.map((lines) => lines.filter(fits)).filter((lines) => lines.length > 0);
}

export interface DiffContext {
  room: Room;
  untested: Untested[];
  /** Says where the rest is, should any be cut. */
  seeAll: string;
}

function renderFile(file: FileDiff, { room, untested, seeAll }: DiffContext): Html {
  const { path, facts, hunks } = file;
  const missed = untested.filter((it) => it.file === path);
  for (const one of missed) markUntested(hunks, one);
  const shown = fitting(hunks, room);
  room.colouredRows -= shown.flat().length;
  const cut = hunks.flat().length - shown.flat().length;
  const tags = [
    ...facts.map((fact) => tag`<span class="tag ${fact === "deleted" && "gone"}">${fact}</span>`),
    ...missed.map(({ name }) => tag`<span class="tag untested">untested: ${name}</span>`),
  ];
  const heading = tag`<span class="path">${showControls(path)}</span>${tags}${renderCounts([file])}`;
  if (hunks.length === 0) return tag`<div class="file"><header>${heading}</header></div>`;
  return tag`<details class="file" ${!isLockFile(path) && "open"}><summary>${heading}</summary>${
    shown.map((lines) => renderHunk(path, lines, room.colouredRows >= 0))
  }${cut > 0 && tag`<p class="cut">Cut: ${plural(cut, "more line")}. ${prose(seeAll)}</p>`}</details>`;
}

const GROUPS = ["Code", "Tests", "Other files"] as const;

function groupOf({ path }: FileDiff): typeof GROUPS[number] {
  const role = roleOf(path);
  return role === "code" ? "Code" : role === "test" ? "Tests" : "Other files";
}

export function renderDiff(files: FileDiff[], context: DiffContext): Html {
  const groups = Map.groupBy(files.slice(0, MOST_FILES), groupOf);
  const sections = GROUPS.map((name) => {
    const own = groups.get(name);
    return own && tag`<h4>${name}</h4>${own.map((file) => renderFile(file, context))}`;
  });
  const more = files.length - MOST_FILES;
  return tag`${sections}${
    more > 0 && tag`<p class="cut">Cut: ${plural(more, "more file")}. ${prose(context.seeAll)}</p>`
  }`;
}

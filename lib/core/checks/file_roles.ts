// What a file is for, as far as its path tells.
import { basename } from "node:path";
import type { Box } from "../tasks/box.ts";

const NOTES = [
  // These words may stand anywhere in the name.
  /(?:^|[/._-])(?<!release.)(?:notes?|scratch(?:pad)?|diary|worklog|devlog|learnings|thoughts)(?:[._\d-][^/]*)?\.(?:md|txt)$/i,
  // These are also the subjects of documents, so they must be all of it.
  /(?:^|\/)\.?(?:(?:agent|ralph|claude|codex|session|my|progress|activity)[_-])?(?:progress|journal|log|status|memory|hand-?off|activity|todo)[_\d-]*\.(?:md|txt)$/i,
  /(?:^|\/)\.?notes(?:\/.*\.(?:md|txt))?$|\.log$/i,
];

/** In a manual, such a word alone is the page's subject. */
const MANUAL_PAGE =
  /(?:^|\/)(?:docs?|documentation|manual|guides?|wiki)\/(?:.*\/)?(?:journal|log|status|memory|activity|todo)\.md$/i;

/** Whether a file is where an agent tells of its work, so that a change to it is not the work. */
export const isNotes = (path: string): boolean => !MANUAL_PAGE.test(path) && NOTES.some((name) => name.test(path));

/** Notes are no work, unless one of the boxes asks for that file, or it is a test's input. */
export const isWorkFor = (boxes: readonly Box[], path: string): boolean =>
  !isNotes(path) || /(?:^|\/)(?:tests?|fixtures|testdata)\//.test(path) ||
  boxes.some(({ description }) => description.includes(basename(path)));

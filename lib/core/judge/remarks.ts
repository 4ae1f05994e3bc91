import { fileWithNewStub } from "../checks/changed_functions.ts";
import { addedLines, type FileChange, testChanges, withRole } from "../checks/file_change.ts";

const TODO = /(?:\/\/|#|\/\*|^\*)\s*(?:TODO|FIXME|XXX)\b/;
const ASKS_FOR_TESTS = /\b(?:with|and|plus|add|write|has|have)\s+(?:[\w-]+\s+){0,2}tests?\b(?!\s+pass)/i;

/** What the user should look at, in the change of a box that is worded so. Words only ever add a remark. */
export function remarksOn(wording: string, files: readonly FileChange[]): string[] {
  const unfinished = fileWithNewStub(files) ??
    withRole(files, "code").find((file) => addedLines(file).some((line) => TODO.test(line)))?.path;
  return [
    ...ASKS_FOR_TESTS.test(wording) && testChanges(files).length === 0 ? ["it asks for tests, and changed none"] : [],
    ...unfinished ? [`it added a TODO or a stub to ${unfinished}`] : [],
  ];
}

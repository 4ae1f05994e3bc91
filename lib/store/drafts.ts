import { Buffer } from "node:buffer";
import { basename, join, resolve } from "node:path";
import * as z from "zod/mini";
import { decodeText } from "../core/text/text_file.ts";
import { readBytes, writeAtomic } from "../system/files.ts";
import { askGit, readCommitted } from "../system/git.ts";
import type { Project } from "./project.ts";

/** A task or prompt as the user wrote it and did not commit it, in Base64, with where HEAD was then. */
export const draftSchema = z.object({ path: z.string(), text: z.string(), base: z.string() });

export type Draft = z.infer<typeof draftSchema>;

const bytesOf = ({ text }: Draft): Buffer => Buffer.from(text, "base64");

/** A file's text apart from its ticks and its line ends. */
const wording = (bytes: Buffer | undefined): string | undefined =>
  bytes && decodeText(bytes).replace(/\[[ xX]\]|"passes": *\w+|\r/g, "");

/** Whether a reset or a stash has left the committed text in a draft's place. `head` is from before the iteration. */
export async function wasUndone({ dir }: Project, draft: Draft, head: string): Promise<boolean> {
  const { path, base } = draft;
  const now = wording(readBytes(resolve(dir, path)));
  if (now === undefined || now === wording(bytesOf(draft))) return false;
  if (now !== wording((await readCommitted(dir, base, [path])).get(path))) return false;
  // Once a commit has taken the draft in, it is safe, and the file has moved on.
  return !await askGit(dir, ["--literal-pathspecs", "rev-list", "--max-count=1", `${base}..${head}`, "--", path]);
}

export function putDraftBack({ dir }: Project, draft: Draft): string {
  writeAtomic(resolve(dir, draft.path), bytesOf(draft));
  return `The user's uncommitted edits were reverted, and are back: ${draft.path}.`;
}

/** For when the revert may have been meant. */
export function setDraftAside({ privateDir }: Project, draft: Draft): string {
  const path = join(privateDir, `uncommitted-${basename(draft.path)}`);
  writeAtomic(path, bytesOf(draft));
  return `The user's uncommitted edits to ${draft.path} were reverted. That version is kept in ${path}.`;
}

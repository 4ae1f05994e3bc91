import { Buffer } from "node:buffer";
import { existsSync, lstatSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import * as z from "zod/mini";
import { listSome, plural } from "../core/text/format.ts";
import { decodeText } from "../core/text/text_file.ts";
import { listFolder, readBytes, statOf, writeAtomic, writing } from "../system/files.ts";
import type { Position } from "../system/git_snapshot.ts";
import { GUARDRAILS, matches, OWN_FILES, PROGRESS, RALPH_DIR } from "./paths.ts";
import type { Project } from "./project.ts";
import { removedSigns } from "./signs.ts";
import { StateFile } from "./state_file.ts";

const texts = z.record(z.string(), z.string());

/** Contents are in Base64, since a task file may be in any encoding. */
const schema = z.object({
  branch: z.optional(z.string()),
  head: z.optional(z.string()),
  task: z.optional(z.string()),
  files: texts,
  links: z.optional(texts),
  /** Release 0.1.0 had no checkpoints, and kept the user's uncommitted task and prompt here. */
  drafts: z.optional(z.array(z.object({ path: z.string(), text: z.string() }))),
  modes: z.optional(z.record(z.string(), z.number())),
});

type Copies = z.infer<typeof schema>;

/** What is known of the project as the copies are taken. */
export interface BackupContext extends Position {
  taskFile?: string;
  promptFile?: string;
}

const MOST_FILES = 200;
const LARGEST_FILE = 1024 * 1024;
const BESIDE_RALPH_DIR = OWN_FILES.filter(({ path, restored }) => restored && !path.startsWith(`${RALPH_DIR}/`))
  .map(({ path }) => path);

function isKept(folder: string, name: string): boolean {
  if (name.startsWith(".") || name === "node_modules") return false;
  return folder !== RALPH_DIR || OWN_FILES.every((file) => file.restored || !matches(file, `${folder}/${name}`));
}

/** What people and agents keep in `.ralph/`, such as specifications, with the top level first. */
function keptFiles(dir: string, folder: string): string[] {
  const paths = listFolder(join(dir, folder)).filter((name) => isKept(folder, name)).map((name) => `${folder}/${name}`);
  const folders = new Set(paths.filter((path) => statOf(join(dir, path), lstatSync)?.isDirectory()));
  const files = paths.filter((path) => !folders.has(path) && (statOf(join(dir, path))?.size ?? 0) <= LARGEST_FILE);
  return [...files, ...[...folders].flatMap((path) => keptFiles(dir, path))];
}

function wasLost(dir: string, path: string, copy = ""): boolean {
  const [top, folder, ...rest] = path.split("/");
  // An agent is free to tidy within a folder such as .ralph/specs/, but not to take the whole of it.
  if (top === RALPH_DIR && rest.length > 0 && existsSync(join(dir, top, folder))) return false;
  const size = statOf(resolve(dir, path))?.size;
  // A file of nothing but boxes is empty once they are dropped, and that is dealt with as a drop.
  const hadProse = (): boolean =>
    /^(?![ \t]*([-*+]|\d+[.)])\s*\[)[ \t]*\S/m.test(decodeText(Buffer.from(copy, "base64")));
  return size === undefined || (size === 0 && hadProse());
}

/** False when nothing was missing. */
function putBack(dir: string, path: string, { files, links = {}, modes }: Copies): boolean {
  if (!wasLost(dir, path, files[path])) return false;
  const place = resolve(dir, path);
  const unlinked = path in links && !statOf(place, lstatSync);
  if (unlinked) writing(place, () => symlinkSync(links[path], place));
  // What a link leads to may be gone as well.
  const lacking = path in files && wasLost(dir, path, files[path]);
  if (lacking) writeAtomic(place, Buffer.from(files[path], "base64"), modes?.[path]);
  return unlinked || lacking;
}

/** Copies of the files that steer a loop, to put back what an agent deletes. On disk, they mean that a run is unfinished. */
export class ControlFiles {
  private readonly file: StateFile<Copies>;
  private copies?: Copies;

  constructor(private readonly project: Project) {
    this.file = new StateFile(join(project.privateDir, "copies.json"), schema);
  }

  /** Takes up the copies of a run that crashed or ended in a rebase, if there are any, and says where they were taken. */
  recall(): Pick<Copies, "branch" | "head" | "task"> | undefined {
    return this.copies = this.file.read();
  }

  backUp({ taskFile, promptFile, branch, head }: BackupContext): void {
    const { dir } = this.project;
    const [task, prompt] = [taskFile, promptFile].map((path) => path && relative(dir, path));
    const workFiles = [task ?? [], prompt ?? []].flat();
    const kept = keptFiles(dir, RALPH_DIR).slice(0, MOST_FILES);
    const [files, links]: Record<string, string>[] = [{}, {}];
    const modes: Record<string, number> = {};
    for (const path of new Set([...workFiles, ...BESIDE_RALPH_DIR, PROGRESS, GUARDRAILS, ...kept])) {
      const place = resolve(dir, path);
      if (statOf(place, lstatSync)?.isSymbolicLink()) links[path] = readlinkSync(place);
      const bytes = readBytes(place);
      const stats = bytes && statOf(place);
      if (!stats) continue;
      files[path] = bytes.toString("base64");
      modes[path] = stats.mode;
    }
    this.copies = { branch, head, task, files, modes, links };
    this.file.write(this.copies);
  }

  /** Writes out the drafts that differ from their files now, and says where. */
  setDraftsAside(): string[] {
    const { dir, privateDir } = this.project;
    return (this.copies?.drafts ?? []).flatMap(({ path, text }) => {
      const [bytes, aside] = [Buffer.from(text, "base64"), join(privateDir, `uncommitted-${basename(path)}`)];
      if (readBytes(resolve(dir, path))?.equals(bytes)) return [];
      writeAtomic(aside, bytes);
      return `Your uncommitted version of ${path} is kept in ${aside}.`;
    });
  }

  /** For a file that has been moved, and must not come back. */
  forget(path: string): void {
    for (const copies of [this.copies?.files, this.copies?.links]) delete copies?.[relative(this.project.dir, path)];
    if (this.copies) this.file.write(this.copies);
  }

  /** Puts back deleted files and Signs, and says what it did. */
  restore(): string[] {
    const { dir } = this.project;
    const copies: Copies = this.copies ?? { files: {} };
    const { files } = copies;
    const deleted = Object.keys({ ...files, ...copies.links }).filter((path) => putBack(dir, path, copies));
    const said = deleted.length > 0 ? [`Deleted files were put back: ${listSome(deleted, 10)}.`] : [];

    const guardrails = readBytes(join(dir, GUARDRAILS));
    if (!guardrails || !files[GUARDRAILS] || guardrails.toString("base64") === files[GUARDRAILS]) return said;
    const text = decodeText(guardrails);
    const signs = removedSigns(decodeText(Buffer.from(files[GUARDRAILS], "base64")), text);
    if (signs.length === 0) return said;
    writeAtomic(join(dir, GUARDRAILS), `${[text.trimEnd(), ...signs].join("\n\n")}\n`);
    return [...said, `${plural(signs.length, "removed Sign was", "removed Signs were")} put back in ${GUARDRAILS}.`];
  }

  discard(): void {
    this.copies = undefined;
    this.file.remove();
  }
}

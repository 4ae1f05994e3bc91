import { Buffer } from "node:buffer";
import { existsSync, lstatSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import * as z from "zod/mini";
import { listSome, plural } from "../core/format.ts";
import { removedSigns } from "../core/signs.ts";
import { decodeText } from "../core/text_file.ts";
import { listFolder, readBytes, statOf, writeAtomic } from "../system/files.ts";
import { isRuntimeFile } from "./ignore_rules.ts";
import { GUARDRAILS, RALPH_DIR, RALPHRC } from "./paths.ts";
import type { Project } from "./project.ts";
import { StateFile } from "./state_file.ts";

/** Contents are in Base64, since a task file may be in any encoding. */
const schema = z.object({
  branch: z.optional(z.string()),
  files: z.record(z.string(), z.string()),
  modes: z.optional(z.record(z.string(), z.number())),
});

type Copies = z.infer<typeof schema>;

const MOST_FILES = 200;
const LARGEST_FILE = 1024 * 1024;
/** Folders of `.ralph/` that steer no loop, and may be large. */
const RECORDS = ["parallel", "logs", "archive"];

function isKept(folder: string, name: string): boolean {
  if (name.startsWith(".") || name === "node_modules") return false;
  return folder !== RALPH_DIR || !(isRuntimeFile(name) || RECORDS.includes(name));
}

/** What people and agents keep in `.ralph/`, such as specifications, with the top level first. */
function keptFiles(dir: string, folder: string): string[] {
  const paths = listFolder(join(dir, folder)).filter((name) => isKept(folder, name)).map((name) => `${folder}/${name}`);
  const stats = new Map(paths.map((path) => [path, lstatSync(join(dir, path), { throwIfNoEntry: false })]));
  const files = paths.filter((path) => stats.get(path)?.isFile() && stats.get(path)!.size <= LARGEST_FILE);
  return [...files, ...paths.filter((path) => stats.get(path)?.isDirectory()).flatMap((path) => keptFiles(dir, path))];
}

function wasLost(dir: string, path: string, copy: string): boolean {
  const [top, folder, ...rest] = path.split("/");
  // An agent is free to tidy within a folder such as .ralph/specs/, but not to take the whole of it.
  if (top === RALPH_DIR && rest.length > 0 && existsSync(join(dir, top, folder))) return false;
  const size = statOf(resolve(dir, path))?.size;
  // A file of nothing but boxes is empty once they are dropped, and that is dealt with as a drop.
  const hadProse = (): boolean =>
    /^(?![ \t]*([-*+]|\d+[.)])\s*\[)[ \t]*\S/m.test(decodeText(Buffer.from(copy, "base64")));
  return size === undefined || (size === 0 && hadProse());
}

/** Copies of the files that steer a loop, to put back what an agent deletes. On disk, they mean that a run is unfinished. */
export class ControlFiles {
  private readonly file: StateFile<Copies>;
  private copies?: Copies;

  constructor(private readonly project: Project) {
    this.file = new StateFile(join(project.vault, "copies.json"), schema);
  }

  /** Takes up the copies of a run that crashed, or ended in a rebase. False when there are none. */
  recall(): boolean {
    this.copies = this.file.read();
    return this.copies !== undefined;
  }

  get branch(): string | undefined {
    return this.copies?.branch;
  }

  copy(workFiles: string[], branch: string | undefined): void {
    const { dir } = this.project;
    const kept = keptFiles(dir, RALPH_DIR).slice(0, MOST_FILES);
    const files: Record<string, string> = {};
    const modes: Record<string, number> = {};
    for (const path of [...workFiles.map((path) => relative(dir, path)), RALPHRC, ...kept]) {
      const bytes = readBytes(resolve(dir, path));
      const stats = bytes && statOf(resolve(dir, path));
      if (!stats) continue;
      files[path] = bytes.toString("base64");
      modes[path] = stats.mode;
    }
    this.copies = { branch, files, modes };
    this.file.write(this.copies);
  }

  /** Puts back deleted files and Signs, and says what it did. */
  restore(): string[] {
    const { dir } = this.project;
    const { files = {}, modes } = this.copies ?? {};
    const deleted = Object.keys(files).filter((path) => wasLost(dir, path, files[path]));
    for (const path of deleted) writeAtomic(resolve(dir, path), Buffer.from(files[path], "base64"), modes?.[path]);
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

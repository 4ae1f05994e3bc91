import { lstatSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { parseJson } from "../../core/text/json_text.ts";
import { isSecretFile, mayHoldSecrets } from "../../core/text/secrets.ts";
import { readSmallFile } from "../../system/file_tail.ts";
import { statOf } from "../../system/files.ts";
import { objectSizes } from "../../system/git.ts";
import type { Entry } from "../../system/git_objects.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import { mask } from "../../system/secrets.ts";

const LARGE = 1024 * 1024;
const MOST_VERSIONS = 3;
const LABEL = "withheld ";

/** How many versions of a large file the checkpoints have, and the entry and fingerprint of the latest. */
const versionsSchema = z.object({ count: z.number(), entry: z.string(), print: z.string() });
const schema = z.object({ secrets: z.array(z.string()), large: z.array(z.tuple([z.string(), versionsSchema])) });

/**
 * Decides which untracked files a task's checkpoints do not copy: likely secrets, and large files that keep changing.
 * What it knows is a line of each checkpoint's message, so that it lasts as long as the checkpoints do.
 */
export class WithheldFiles {
  /** A file stays here once an agent has committed it, or it would seem to be that agent's work. */
  readonly secrets = new Set<string>();
  private large = new Map<string, z.infer<typeof versionsSchema>>();

  constructor(private readonly root: string, private readonly isUsers: (path: string) => boolean) {}

  recall(message: string): void {
    const line = message.split("\n").find((line) => line.startsWith(LABEL));
    const known = line ? schema.safeParse(parseJson(line.slice(LABEL.length))).data : undefined;
    for (const path of known?.secrets ?? []) this.secrets.add(path);
    this.large = new Map(known?.large);
  }

  linesForMessage(): string[] {
    if (this.secrets.size + this.large.size === 0) return [];
    return [LABEL + JSON.stringify({ secrets: [...this.secrets], large: [...this.large] })];
  }

  /** Looks for secrets among uncommitted files. */
  async findSecrets(paths: string[], { tracked, operation }: Snapshot): Promise<void> {
    const found = paths.filter((path) => !tracked.get(path)?.base && !this.secrets.has(path) && this.isSecret(path));
    // In a conflict, git's status does not say what HEAD has.
    const inHead = await objectSizes(this.root, operation ? found.map((path) => `HEAD:${path}`) : []);
    for (const path of found) if (!inHead.has(`HEAD:${path}`)) this.secrets.add(path);
  }

  /** Whether a copy of the file would be one version too many. */
  hasEnoughVersions(path: string, size: number, snapshot: Snapshot): boolean {
    const known = this.large.get(path);
    if (!known || !isCounted(path, size, snapshot)) return false;
    return known.count >= MOST_VERSIONS && known.print !== snapshot.inRepo.get(path);
  }

  countVersion(path: string, size: number, entry: Entry, snapshot: Snapshot): void {
    if (!isCounted(path, size, snapshot)) return;
    const known = this.large.get(path);
    const count = (known?.count ?? 0) + (known?.entry === entry ? 0 : 1);
    this.large.set(path, { count, entry, print: snapshot.inRepo.get(path) ?? "" });
  }

  /** An agent's `tokens.json` or `.npmrc` is ordinary work, unless a secret shows in it. */
  private isSecret(path: string): boolean {
    const place = join(this.root, path);
    if (!mayHoldSecrets(path) || statOf(place, lstatSync)?.isDirectory()) return false;
    if (isSecretFile(path) || this.isUsers(path)) return true;
    const text = readSmallFile(place, LARGE);
    return mask(text) !== text;
  }
}

const isCounted = (path: string, size: number, { tracked }: Snapshot): boolean => size > LARGE && !tracked.has(path);

import type { Buffer } from "node:buffer";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { LeftOut } from "../../core/record/left_out.ts";
import { isSecretFile } from "../../core/text/secrets.ts";
import { readBytes, statOf } from "../../system/files.ts";
import { objectSizes, readObjects } from "../../system/git.ts";
import type { WrittenFile } from "../../system/git_outgoing.ts";
import { keysIn } from "../../system/secrets.ts";

// Likely secrets and huge files are not for a commit, whoever made them. What a file had before is no news.

const HUGE = 10 * 1024 * 1024;
/** Files are searched in pieces, which overlap by more than the length of any key. */
const PIECE = 1024 * 1024;
const OVERLAP = 16 * 1024;

/** `before` is git's name for the file's last committed version, if it may have one. */
interface Version {
  path: string;
  size: number;
  before?: string;
}

/** Gives the contents of some versions, in their order. */
type Read<Some> = (versions: Some[]) => Promise<(Buffer | undefined)[]>;

function keysInBytes(path: string, bytes: Buffer): string[] {
  const keys: string[] = [];
  for (let at = 0; at < bytes.length; at += PIECE) {
    keys.push(...new Set(keysIn(path, bytes.toString("utf8", at, at + PIECE + OVERLAP))));
  }
  return keys;
}

/** Each batch is small enough to hold in memory, or is a single file. */
function* inBatches<Some extends Version>(versions: Some[]): Generator<Some[]> {
  let batch: Some[] = [];
  let bytes = 0;
  for (const version of versions) {
    if (batch.length > 0 && bytes + version.size > HUGE) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(version);
    bytes += version.size;
  }
  yield batch;
}

async function hasNewKey(dir: string, { path, before }: Version, bytes: Buffer | undefined): Promise<boolean> {
  const keys = bytes ? keysInBytes(path, bytes) : [];
  if (keys.length === 0) return false;
  const earlier = before === undefined ? undefined : (await readObjects(dir, [before])).get(before);
  return keys.some((key) => !earlier?.includes(key));
}

async function findUnfit<Some extends Version>(dir: string, versions: Some[], read: Read<Some>): Promise<LeftOut[]> {
  const suspects = versions.filter(({ path, size }) => size > HUGE || isSecretFile(path));
  const earlierSizes = await objectSizes(dir, suspects.flatMap(({ before }) => before ?? []));
  const reasons = new Map<Some, LeftOut["reason"]>();
  for (const version of suspects) {
    const earlierSize = earlierSizes.get(version.before ?? "");
    if (isSecretFile(version.path) && earlierSize === undefined) reasons.set(version, "secret");
    else if (version.size > HUGE && (earlierSize ?? 0) <= HUGE) reasons.set(version, "huge");
  }
  for (const batch of inBatches(versions.filter((version) => !reasons.has(version)))) {
    for (const [index, bytes] of (await read(batch)).entries()) {
      if (await hasNewKey(dir, batch[index], bytes)) reasons.set(batch[index], "secret");
    }
  }
  return versions.flatMap((version) => {
    const reason = reasons.get(version);
    return reason ? { path: version.path, reason } : [];
  });
}

/** Of files in the working tree at `dir`. */
export function unfitFiles(dir: string, paths: string[]): Promise<LeftOut[]> {
  const versions = paths.flatMap((path) => {
    const stats = statOf(join(dir, path), lstatSync);
    return stats?.isFile() ? { path, size: stats.size, before: `HEAD:./${path}` } : [];
  });
  return findUnfit(dir, versions, (some) => Promise.resolve(some.map(({ path }) => readBytes(join(dir, path)))));
}

/** Of files that are committed. */
export async function unfitInCommits(dir: string, files: WrittenFile[]): Promise<LeftOut[]> {
  const sizes = await objectSizes(dir, files.map(({ blob }) => blob));
  const versions = files.map((file) => ({ ...file, size: sizes.get(file.blob) ?? 0 }));
  return await findUnfit(dir, versions, async (some) => {
    const blobs = await readObjects(dir, some.map(({ blob }) => blob));
    return some.map(({ blob }) => blobs.get(blob));
  });
}

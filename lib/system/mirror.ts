import fs from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { UserError } from "../core/user_error.ts";
import { throwIfStopped } from "./deadline.ts";
import { errorCode, isFile, isWithin, remove, statOf } from "./files.ts";

const MOST_GIGABYTES = 2;
const ENTRIES_AT_ONCE = 2000;

const stampOf = (stats: fs.Stats | undefined): string => `${stats?.size} ${stats?.ctimeMs}`;

/** Such as Cargo's `target`. Some virtual environments have the tag too, and nothing would build those again. */
const isCache = (folder: string): boolean =>
  isFile(join(folder, "CACHEDIR.TAG")) && !isFile(join(folder, "pyvenv.cfg"));

/**
 * Keeps `to` a copy of `from`, copying only what has changed on either side. Files are never linked, and links into
 * `from` lead into the copy, so that no write there reaches `from`. What `isLeftOut` is left alone on both sides.
 */
export class Mirror {
  private readonly stamps = new Map<string, string>();
  private bytes = 0;
  private entries = 0;

  constructor(
    private readonly from: string,
    private readonly to: string,
    private readonly isLeftOut: (path: string) => boolean,
  ) {}

  async update(signal: AbortSignal): Promise<void> {
    this.bytes = 0;
    await this.folder("", signal);
  }

  private async folder(path: string, signal: AbortSignal): Promise<void> {
    const [source, copy] = [this.from + path, this.to + path];
    const names = new Set(unlessUnreadable(() => fs.readdirSync(source)));
    if (path && names.has("CACHEDIR.TAG") && isCache(source)) return;
    if (!statOf(copy, fs.lstatSync)?.isDirectory()) remove(copy);
    fs.mkdirSync(copy, { recursive: true });
    for (const name of fs.readdirSync(copy)) {
      if (!names.has(name) && !this.isLeftOut(`${path}/${name}`)) remove(`${copy}/${name}`);
    }
    for (const name of names) {
      if (++this.entries % ENTRIES_AT_ONCE === 0) await setImmediate();
      throwIfStopped(signal);
      const inner = `${path}/${name}`;
      const stats = this.isLeftOut(inner) ? undefined : statOf(this.from + inner, fs.lstatSync);
      if (stats?.isDirectory()) await this.folder(inner, signal);
      else if (stats?.isFile() || stats?.isSymbolicLink()) this.file(inner, stats);
    }
  }

  private file(path: string, stats: fs.Stats): void {
    if ((this.bytes += stats.size) > MOST_GIGABYTES * 2 ** 30) throw new UserError(`it is over ${MOST_GIGABYTES} GB`);
    const [source, copy] = [this.from + path, this.to + path];
    const copied = statOf(copy, fs.lstatSync);
    if (this.stamps.get(path) === `${stampOf(stats)} ${stampOf(copied)}`) return;
    if (copied) remove(copy);
    unlessUnreadable(() => {
      if (stats.isFile()) fs.copyFileSync(source, copy, fs.constants.COPYFILE_FICLONE);
      else fs.symlinkSync(this.targetOf(source), copy);
    });
    this.stamps.set(path, `${stampOf(stats)} ${stampOf(statOf(copy, fs.lstatSync))}`);
  }

  private targetOf(link: string): string {
    const written = fs.readlinkSync(link);
    const target = resolve(dirname(link), written);
    if (!isAbsolute(written) && isWithin(this.from, target)) return written;
    const real = unlessUnreadable(() => fs.realpathSync(target)) ?? target;
    return isWithin(this.from, real) ? join(this.to, relative(this.from, real)) : target;
  }
}

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "EACCES", "ELOOP"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}

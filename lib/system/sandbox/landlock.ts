import { Buffer } from "node:buffer";
import { closeSync, fstatSync, openSync } from "node:fs";
import process from "node:process";
import { UserError } from "../../core/user_error.ts";

// The numbers are those of linux/landlock.h, and the same on x64 and arm64.
const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const [ASK_VERSION, PATH_BENEATH, NO_NEW_PRIVS, O_PATH] = [1, 1, 38, 0o10000000];
const [WRITE_FILE, TRUNCATE] = [1n << 1n, 1n << 14n];
/** To remove, make, link and rename. */
const CHANGE_FOLDER = 0x3ff0n;
/** Version 1 forbids every rename from one folder to another. */
const LEAST_VERSION = 2;
/** Devices and process settings may be written to, but not made or removed. */
const SYSTEM = ["/dev", "/proc"];
/** The runtime ignores these, and an ignored signal stays so in the next program. */
const [SIGPIPE, SIGXFSZ, SIG_SETMASK] = [13, 25, 2];

interface Ffi {
  ptr(bytes: ArrayBufferView): number;
  dlopen(library: string, functions: object): { symbols: Record<string, (...args: number[]) => number> };
}

const takingWords = (count: number): object => ({ args: Array(count).fill("i64"), returns: "i32" });

/** Becomes `argv`, which can then write only below `writable`. It keeps this pid, so signals reach it as they would. */
export function execUnderLandlock(writable: string[], argv: string[]): never {
  const ffi = process.getBuiltinModule("bun:ffi") as Ffi | undefined;
  if (!ffi) throw new UserError("Landlock needs the compiled ralph");
  const { syscall, prctl, signal, sigprocmask, execv } = ffi.dlopen("libc.so.6", {
    syscall: takingWords(5),
    prctl: takingWords(5),
    signal: takingWords(2),
    sigprocmask: takingWords(3),
    execv: takingWords(2),
  }).symbols;
  const held: ArrayBufferView[] = [];
  const addressOf = (bytes: ArrayBufferView): number => ffi.ptr(held[held.push(bytes) - 1]);

  const version = syscall(CREATE_RULESET, 0, 0, ASK_VERSION, 0);
  if (version < LEAST_VERSION) throw new UserError("this kernel has no Landlock, or one from before Linux 5.19");
  const ofFiles = version > 2 ? WRITE_FILE | TRUNCATE : WRITE_FILE;
  const ruleset = syscall(CREATE_RULESET, addressOf(BigUint64Array.of(ofFiles | CHANGE_FOLDER)), 8, 0, 0);
  for (const path of [...SYSTEM, ...writable]) {
    const fd = openSync(path, O_PATH);
    const access = SYSTEM.includes(path) || !fstatSync(fd).isDirectory() ? ofFiles : ofFiles | CHANGE_FOLDER;
    syscall(ADD_RULE, ruleset, PATH_BENEATH, addressOf(BigUint64Array.of(access, BigInt(fd))), 0);
    closeSync(fd);
  }
  if (prctl(NO_NEW_PRIVS, 1, 0, 0, 0) !== 0 || syscall(RESTRICT_SELF, ruleset, 0, 0, 0) !== 0) {
    throw new UserError("the kernel refused to apply Landlock");
  }

  for (const number of [SIGPIPE, SIGXFSZ]) signal(number, 0);
  sigprocmask(SIG_SETMASK, addressOf(new Uint8Array(128)), 0);
  const words = argv.map((word) => addressOf(Buffer.from(`${word}\0`)));
  execv(words[0], addressOf(BigUint64Array.from([...words, 0], BigInt)));
  throw new UserError(`${argv[0]} could not be started`);
}

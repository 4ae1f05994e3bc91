import process from "node:process";

const SIGHUP = 1;
const SIG_IGN = 1n;
const C_LIBRARY = process.platform === "darwin" ? "/usr/lib/libSystem.B.dylib" : "libc.so.6";

interface Ffi {
  dlopen(library: string, functions: object): {
    symbols: { sigaction(signal: number, next: null, current: BigUint64Array): number };
  };
}

/**
 * Whether this process was started under nohup. It can be told only before a handler for SIGHUP is set. The C library
 * is asked, since macOS has neither /proc nor a `ps` keyword for it, and a child starts with its signals reset.
 */
export function ignoresHangUp(): boolean {
  try {
    const { dlopen } = process.getBuiltinModule("bun:ffi") as Ffi;
    const { symbols } = dlopen(C_LIBRARY, { sigaction: { args: ["i32", "ptr", "ptr"], returns: "i32" } });
    // Larger than any `struct sigaction`, whose first field is the handler.
    const action = new BigUint64Array(32);
    return symbols.sigaction(SIGHUP, null, action) === 0 && action[0] === SIG_IGN;
  } catch {
    // Deno has no such module.
    return false;
  }
}

import { shellQuote } from "../text/plain_text.ts";

/** The words of the system under each sandbox, as programs pass them on. */
const REFUSAL = /\b(?:EROFS|EACCES|EPERM)\b|read-only file system|permission denied|operation not permitted/i;
const PATH = /(?<=['"`‘“])(?:\/|\.\.\/)[^'"`’”]+|(?<=^|[\s(=])(?:\/|\.\.\/)[^\s'"`’:,)]+/g;
/** A shell or a program begins its complaint with its own path. */
const SPEAKER = /^\/\S+: (?=.*\/)/;

const SEARCHED = 8000;

export const mayTellOfRefusal = (output: string): boolean => REFUSAL.test(output.slice(-SEARCHED));

/** The paths that an output names where it tells of a refusal, the last first. Cargo names its path lines earlier. */
export function refusedPaths(output: string): string[] {
  const lines = output.slice(-SEARCHED).split("\n").map((line) => line.trim().replace(SPEAKER, ""));
  const pathsIn = (line: string): string[] => line.match(PATH)?.reverse() ?? [];
  return lines.flatMap((line, at) => {
    if (!REFUSAL.test(line)) return [];
    return [
      /\(os error \d+\)$/.test(line) && !line.includes("/")
        ? lines.slice(Math.max(0, at - 3), at).flatMap(pathsIn)
        : pathsIn(line),
    ];
  }).reverse().flat();
}

/** What the sandbox has refused a program. */
export interface Refusal {
  /** Where it was refused a write. */
  refusedFolder?: string;
  /** It tried to start a sandbox of its own, as SwiftPM does. macOS allows none within another. */
  refusedSandbox?: boolean;
}

export const startsOwnSandbox = (output: string): boolean => output.includes("sandbox_apply: Operation not permitted");

/** Returns undefined if nothing was refused. */
export function refusalAdvice({ refusedFolder: folder, refusedSandbox }: Refusal): string | undefined {
  if (refusedSandbox) {
    return "It starts a sandbox of its own, which cannot work inside ralph's. To allow it: --no-sandbox";
  }
  return folder && `The sandbox refused a write in ${folder}. To allow it: --writable ${shellQuote(folder)}`;
}

/** For a check that fails in the sandbox. Many programs tell of a refused write in words of their own, or not at all. */
export const sandboxDoubt = (check: string): string =>
  `The sandbox may be the cause. To see if the check passes without it: ralph doctor --no-sandbox --check ${
    shellQuote(check)
  }`;

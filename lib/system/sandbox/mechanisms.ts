import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { lastLines, oneLine } from "../../core/text/plain_text.ts";
import { messageOf } from "../../core/user_error.ts";
import { runBriefly } from "../brief_command.ts";
import { isFile, remove } from "../files.ts";
import { CONFINE_COMMAND, selfCommand } from "../self.ts";
import { which } from "../which.ts";

/** Real paths that exist. */
export interface Places {
  writable: string[];
  /** Within those, where the mechanism can make an exception. Of two paths that hold a file, the deeper one counts. */
  readOnly?: string[];
}

/** In the order in which a later rule overrides an earlier one. */
const rulesOf = ({ writable, readOnly = [] }: Places): { path: string; isWritable: boolean }[] =>
  [...writable.map((path) => ({ path, isWritable: true })), ...readOnly.map((path) => ({ path, isWritable: false }))]
    .sort((a, b) => a.path.length - b.path.length);

/** What goes before a command to confine it. */
export interface Confinement {
  argv: string[];
  /** It stays as the command's parent, and passes on no signal. */
  forks?: boolean;
}

export interface Mechanism {
  name: string;
  /** Nothing where its program is not installed. */
  confine(places: Places): Confinement | undefined;
}

const bubblewrap: Mechanism = {
  name: "bubblewrap",
  confine(places) {
    const program = which("bwrap");
    const bind = (flag: string, paths: string[]): string[] => paths.flatMap((path) => [flag, path, path]);
    const mounts = [
      ...bind("--ro-bind", ["/"]),
      ...bind("--dev-bind", ["/dev"]),
      ...bind("--bind", ["/proc"]),
      ...rulesOf(places).filter(({ path, isWritable }) => !isWritable || !path.startsWith("/dev/"))
        .flatMap(({ path, isWritable }) => bind(isWritable ? "--bind-try" : "--ro-bind-try", [path])),
    ];
    return program ? { argv: [program, ...mounts, "--"], forks: true } : undefined;
  },
};

const landlock: Mechanism = {
  name: "Landlock",
  confine: ({ writable }) => ({ argv: [...selfCommand(), CONFINE_COMMAND, ...writable, "--"] }),
};

const sandboxExec: Mechanism = {
  name: "sandbox-exec",
  confine(places) {
    const rules = rulesOf({ ...places, writable: ["/dev", ...places.writable] }).map(({ path, isWritable }) =>
      `(${isWritable ? "allow" : "deny"} file-write* (subpath ${JSON.stringify(path)}))`
    );
    const profile = ["(version 1)(allow default)(deny file-write*)", ...rules];
    return { argv: ["/usr/bin/sandbox-exec", "-p", profile.join("")] };
  },
};

/** bubblewrap comes first, since other sandboxes can start inside it. */
const MECHANISMS = process.platform === "darwin" ? [sandboxExec] : [bubblewrap, landlock];

/** Says why, unless a confined shell can write where it may, and cannot elsewhere. */
function whyItFails(mechanism: Mechanism): string | undefined {
  if (!mechanism.confine({ writable: [] })) return "it is not installed";
  const folder = mkdtempSync(join(realpathSync(tmpdir()), "ralph-sandbox-"));
  try {
    const [inside, outside] = [join(folder, "inside"), join(folder, "outside")];
    mkdirSync(inside);
    const [program, ...args] = mechanism.confine({ writable: [inside] })!.argv;
    const script = '(: > "$1") 2> /dev/null; : > "$0/file"';
    const { stderr } = runBriefly(program, [...args, "/bin/sh", "-c", script, inside, outside]);
    if (isFile(outside)) return "it let a write through";
    return isFile(join(inside, "file"))
      ? undefined
      : oneLine(lastLines(stderr, 1)).replace(/^\w+: /, "") || "it did not start";
  } finally {
    remove(folder);
  }
}

/** The first that is seen to work here, or why none does. */
export function findMechanism(): Mechanism | string {
  const problems: string[] = [];
  for (const mechanism of MECHANISMS) {
    try {
      const problem = whyItFails(mechanism);
      if (!problem) return mechanism;
      problems.push(`${mechanism.name}: ${problem}`);
    } catch (error) {
      problems.push(`${mechanism.name}: ${messageOf(error)}`);
    }
  }
  return problems.join("; ");
}

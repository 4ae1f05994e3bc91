import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, mkdtempSync, openSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { lastLines, oneLine } from "../../core/text/plain_text.ts";
import { messageOf } from "../../core/user_error.ts";
import { runBriefly } from "../brief_command.ts";
import { isFile, isWithin, remove } from "../files.ts";
import { CONFINE_COMMAND, selfCommand } from "../self.ts";
import { which } from "../which.ts";
import { rootsSshConfigs } from "./ssh.ts";

/** Real paths that exist. */
export interface Places {
  writable: string[];
  /** Within those, where the mechanism can make an exception. Of two paths that hold a file, the deeper one counts. */
  readOnly?: string[];
  /** pnpm turns to another store where it cannot make hard links, which do not cross mounts, unless it is told this one. */
  pnpmStore?: string;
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
  /** Files that it reads from the descriptors after standard error, in this order. */
  inputs?: string[];
}

export const FIRST_INPUT = 3;

/** Calls `start` with the descriptors to hand to a confined program, and closes them here afterwards. */
export function withInputs<Started>(
  confinement: Confinement | undefined,
  start: (inputs: number[]) => Started,
): Started {
  const inputs = confinement?.inputs?.map((path) => openSync(path, "r")) ?? [];
  try {
    return start(inputs);
  } finally {
    inputs.forEach((fd) => closeSync(fd));
  }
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
    if (!program) return undefined;
    const bind = (flag: string, paths: string[]): string[] => paths.flatMap((path) => [flag, path, path]);
    const mounts = [
      ...bind("--ro-bind", ["/"]),
      ...bind("--dev-bind", ["/dev"]),
      ...bind("--bind", ["/proc"]),
      ...rulesOf(places).filter(({ path, isWritable }) => !isWritable || !path.startsWith("/dev/"))
        .flatMap(({ path, isWritable }) => bind(isWritable ? "--bind-try" : "--ro-bind-try", [path])),
    ];
    const inputs = rootsSshConfigs();
    const ownCopies = inputs.flatMap((path, index) => ["--ro-bind-data", String(FIRST_INPUT + index), path]);
    const store = places.pnpmStore ? ["--setenv", "pnpm_config_store_dir", places.pnpmStore] : [];
    return { argv: [program, ...mounts, ...ownCopies, ...store, "--"], forks: true, inputs };
  },
};

const landlock: Mechanism = {
  name: "Landlock",
  confine: ({ writable }) => ({ argv: [...selfCommand(), CONFINE_COMMAND, ...writable, "--"] }),
};

/** No setuid program can start under a profile, so these two, which only list processes, are let out of it. */
const SETUID_READERS = '(allow process-exec (with no-sandbox) (literal "/bin/ps") (literal "/usr/bin/top"))';

export const sandboxExec: Mechanism = {
  name: "sandbox-exec",
  confine(places) {
    const rules = rulesOf({ ...places, writable: ["/dev", ...places.writable] }).map(({ path, isWritable }) =>
      `(${isWritable ? "allow" : "deny"} file-write* (subpath ${JSON.stringify(path)}))`
    );
    const profile = ["(version 1)(allow default)(deny file-write*)", SETUID_READERS, ...rules];
    return { argv: ["/usr/bin/sandbox-exec", "-p", profile.join("")] };
  },
};

/** bubblewrap comes first, since other sandboxes can start inside it. */
const MECHANISMS = process.platform === "darwin" ? [sandboxExec] : [bubblewrap, landlock];

/** Where a mechanism is tried, beside a temporary folder. Some file systems, such as WSL's /mnt/c, defeat Landlock. */
export interface ProjectProbe {
  root: string;
  /** A folder within `root` that can be written to without a sandbox. */
  folder: string;
}

/** Says why, unless a confined shell can write where it may, and cannot elsewhere. */
function whyItFails(mechanism: Mechanism, project: ProjectProbe | undefined): string | undefined {
  const folder = mkdtempSync(join(realpathSync(tmpdir()), "ralph-sandbox-"));
  const inside = join(folder, "inside");
  const outside = join(folder, "outside");
  const inProject = join(project?.folder ?? inside, `.ralph-sandbox-${randomUUID()}`);
  try {
    mkdirSync(inside);
    const confinement = mechanism.confine({ writable: project ? [inside, project.root] : [inside] });
    if (!confinement) return "it is not installed";
    const [program, ...args] = confinement.argv;
    const script = '(: > "$1") 2> /dev/null; (: > "$2") 2> /dev/null; : > "$0/file"';
    const { stderr } = withInputs(
      confinement,
      (inputs) =>
        runBriefly(program, [...args, "/bin/sh", "-c", script, inside, outside, inProject], {
          stdio: ["ignore", "pipe", "pipe", ...inputs],
        }),
    );
    if (!isFile(join(inside, "file"))) return oneLine(lastLines(stderr, 1)).replace(/^\w+: /, "") || "it did not start";
    // TMPDIR may be within the project.
    if (isFile(outside) && !(project && isWithin(project.root, outside))) return "it let a write through";
    return isFile(inProject) ? undefined : "it refused a write in the project";
  } finally {
    remove(folder);
    remove(inProject);
  }
}

/** The first that is seen to work here, or why none does. */
export function findMechanism(project: ProjectProbe | undefined): Mechanism | string {
  const problems: string[] = [];
  for (const mechanism of MECHANISMS) {
    try {
      const problem = whyItFails(mechanism, project);
      if (!problem) return mechanism;
      problems.push(`${mechanism.name}: ${problem}`);
    } catch (error) {
      problems.push(`${mechanism.name}: ${messageOf(error)}`);
    }
  }
  return problems.join("; ");
}

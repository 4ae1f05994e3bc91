import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import process from "node:process";
import { which } from "../../lib/system/which.ts";
import { moveOutside } from "./outside.ts";
import { RALPH, type TestProject } from "./project.ts";

/** `daemon` on Debian. `nobody` would not do, since a user namespace shows root's files as that user's own. */
const USER = 1;

/**
 * Moves the project out of the temporary folders, and has ralph run by a user who is not root: root gets no user
 * namespace from bubblewrap, and is refused no write. `shell` runs a command as that user, which must succeed.
 */
export function asOrdinaryUser(project: TestProject) {
  const letter = moveOutside(project);
  const folders = [project.root, dirname(project.home)];
  const isRoot = process.getuid!() === 0;
  if (isRoot) project.git("config", "--global", "safe.directory", "*");

  function spawn(...[argv, options]: Parameters<TestProject["spawn"]>) {
    if (!isRoot) return project.spawn(argv, options);
    // The folders hold links to the machine's programs, which -h leaves alone.
    execFileSync("chown", ["-hRP", `${USER}:${USER}`, ...folders]);
    const setpriv = which("setpriv") ?? assert.fail("The tests need setpriv.");
    return project.spawn([setpriv, `--reuid=${USER}`, `--regid=${USER}`, "--clear-groups", ...argv], options);
  }

  async function shell(command: string) {
    const { code, output, stdout } = await spawn(["/bin/sh", "-ec", command]).finished;
    assert.equal(code, 0, `${command}\n${output}`);
    return stdout;
  }

  project.start = (args = [], options) => spawn([RALPH, ...args], options);
  return { letter, spawn, shell };
}

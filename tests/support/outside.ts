import assert from "node:assert/strict";
import fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { isWithin } from "../../lib/system/files.ts";
import { ROOT, type TestProject } from "./project.ts";

/** A new folder that a sandbox does not leave writable, as it does all temporary ones. It ends with the test. */
export function outsideFolder(project: TestProject) {
  const parent = [join(ROOT, ".cache"), homedir()].find((path) =>
    ![tmpdir(), "/tmp", "/var/tmp"].some((temporary) => isWithin(temporary, path))
  );
  fs.mkdirSync(parent ?? assert.fail("The checkout and the home folder are both temporary."), { recursive: true });
  const folder = fs.realpathSync(fs.mkdtempSync(join(parent!, "ralph-test-")));
  project.defer(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

/** Puts the project and its home where a user's are: outside the temporary folders. Returns a file of the user's. */
export function moveOutside(project: TestProject) {
  const folder = outsideFolder(project);
  fs.cpSync(project.home, join(folder, "home"), { recursive: true });
  project.env.HOME = project.home = join(folder, "home");
  fs.mkdirSync(project.dir = join(project.home, "project"));
  project.write({ "../documents/letter": "mine\n" });
  return join(project.home, "documents/letter");
}

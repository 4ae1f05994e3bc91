import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { type Outcome, ROOT, type StartOptions, taskText, type TestProject } from "./project.ts";
import { change, commit, tick } from "./scripted_agent.ts";

export const INSTALL_SH = join(ROOT, "install.sh");
export const SHA256_TOOL = Deno.build.os === "darwin" ? "shasum" : "sha256sum";
export const NAMES = ["ralph", "ralph-cursor", "ralph-import", "ralph-monitor", "ralph-setup", "ralph-stop"];

/** install.sh at work in a test project. */
export class Installer {
  bin: string;

  constructor(private project: TestProject) {
    this.bin = join(project.home, ".local/bin");
    project.link(
      "bash",
      "cksum",
      "curl",
      "cut",
      "dirname",
      "du",
      "find",
      "gzip",
      "ln",
      "mktemp",
      "readlink",
      "sort",
      "tar",
      "uname",
      SHA256_TOOL,
    );
  }

  /** All that is in the folder, hidden files too. */
  files = (bin = this.bin) => fs.existsSync(bin) ? fs.readdirSync(bin).sort() : [];

  /** Serves a folder on loopback for the rest of the test, and returns its address. */
  async serve(folder: string) {
    const server = createServer((request, response) => {
      const path = join(folder, basename(request.url!));
      if (fs.existsSync(path)) fs.createReadStream(path).pipe(response);
      else response.writeHead(404).end();
    });
    await new Promise<void>((done) => server.listen(0, "127.0.0.1", done));
    this.project.defer(() => new Promise((done) => server.close(done)));
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** Runs a command to its end. Checks its exit code, and that the installer has cleared up after itself. */
  async run(code: number, argv: string[], options?: StartOptions): Promise<Outcome> {
    const outcome = await this.project.spawn(argv, options).finished;
    assert.equal(outcome.code, code, `${argv.join(" ")} exited ${outcome.code}, not ${code}:\n${outcome.output}`);
    assert.deepEqual(fs.readdirSync(this.project.root).filter((name) => name.startsWith("ralph-install")), []);
    return outcome;
  }

  /** Pipes the checked-in script into bash. */
  pipe(code: number, args: string[], options?: StartOptions) {
    return this.run(code, ["bash", "-s", "--", ...args], { input: fs.readFileSync(INSTALL_SH, "utf8"), ...options });
  }

  /** What a new user does next, with no ralph on the PATH yet. */
  async finishTask() {
    const { project } = this;
    project.write({ "ralph_task.md": taskText("test -s work.txt", "Do the work") });
    project.claude([change, tick("ralph_task.md"), commit]);
    const { lastLine } = await this.run(0, [project.path(".cursor/ralph-scripts/ralph-loop.sh"), "-y"]);
    assert.equal(lastLine, "Done: 1 box, 1 only checked.");
    assert.equal(project.launches, 1);
  }
}

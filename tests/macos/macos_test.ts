// What only a Mac can show, with Apple's own programs. Each test has a home of its own, and so a keychain of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { which } from "../../lib/system/which.ts";
import { INSTALL_SH, Installer } from "../support/installer.ts";
import { moveOutside } from "../support/outside.ts";
import { isRunning, scenario, type TestProject } from "../support/project.ts";
import { assertAgentCan } from "../support/sandboxed.ts";
import { change, reach, tick, usageLimit } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const onMac = (name: string, body: (project: TestProject) => unknown) =>
  scenario(name, (project) => {
    moveOutside(project);
    project.env.PATH += ":/usr/bin:/bin:/usr/sbin";
    return body(project);
  });

onMac("Claude Code's sandbox lets a login be saved in the keychain", async (project) => {
  const keychain = join(project.home, "Library/Keychains/test.keychain-db");
  const security = (...args: string[]) =>
    execFileSync("/usr/bin/security", [...args, keychain], { env: project.env, encoding: "utf8" });
  project.write({ "../Library/Keychains/keep": "", "../Library/Preferences/keep": "" });
  security("create-keychain", "-p", "test");
  project.defer(() => security("delete-keychain"));
  security("unlock-keychain", "-p", "test");
  security("add-generic-password", "-a", "me", "-s", "login", "-w", "expired");

  await assertAgentCan(project, `security add-generic-password -U -a me -s login -w fresh '${keychain}'`);
  assert.equal(security("find-generic-password", "-s", "login", "-w"), "fresh\n");
});

onMac("ps runs in the sandbox", async (project) => {
  assert.match(await assertAgentCan(project, "/bin/ps -o comm= -p 1"), /launchd/);
});

onMac("brew shellenv runs in the sandbox", async (project) => {
  const brew = which("brew") ?? assert.fail("The tests need Homebrew.");
  const output = await assertAgentCan(project, `'${brew}' shellenv`);
  assert.match(output, /HOMEBREW_PREFIX/);
  assert.doesNotMatch(output, /not permitted/);
});

onMac("clang can fill its module cache", async (project) => {
  const cache = join(
    execFileSync("/usr/bin/getconf", ["DARWIN_USER_CACHE_DIR"], { encoding: "utf8" }).trim(),
    `ralph-test-${Deno.pid}`,
  );
  project.defer(() => fs.rmSync(cache, { recursive: true, force: true }));
  project.write({ "main.m": "@import Darwin;\nint main(void) { return 0; }\n" });
  await assertAgentCan(project, `clang -fmodules -fmodules-cache-path='${cache}' -fsyntax-only main.m`);
  assert.ok(fs.existsSync(cache));
});

for (const [folder, isWritable] of [["pnpm", true], ["Developer", true], ["Logs", true], ["Mail", false]] as const) {
  onMac(`~/Library/${folder} is ${isWritable ? "" : "not "}writable`, async (project) => {
    project.write({ [`../Library/${folder}/keep`]: "" });
    await assertAgentCan(project, `touch ~/Library/${folder}/new; true`);
    assert.equal(project.exists(`../Library/${folder}/new`), isWritable);
  });
}

onMac("SwiftPM's own sandbox stops the run before any launch, and the advice works", async (project) => {
  project.write({
    "Package.swift": '// swift-tools-version:5.5\nimport PackageDescription\nlet package = Package(name: "a")\n',
    ".gitignore": ".build\n.swiftpm\n",
  });
  project.task("swift package dump-package", "One");
  project.claude([change, tick()]);
  assert.match((await project.ralph("write_refused")).lastLine, /--no-sandbox$/);
  assert.equal(project.launches, 0);
  await project.ralph(0, ["resume", "--no-sandbox"]);
});

for (const ending of ["its iteration", "SIGKILL"]) {
  onMac(`one of Apple's shells that an agent leaves behind is ended after ${ending}`, async (project) => {
    project.task(undefined, "One");
    const shell = `/bin/zsh -fc '${reach("left")}; while :; do sleep 1; done' > /dev/null 2>&1`;
    // Its parent gives it a process group of its own, and lives long enough to be seen.
    const leave = `(export AGENT; set -m; ${shell} & sleep 5)`;
    project.claude([leave, reach("ready"), ending === "SIGKILL" ? "sleep 600" : change, tick()]);
    await (ending === "SIGKILL" ? project.cutShort("SIGKILL") : project.ralph(0));
    const pid = await project.reached("left");
    await until(() => !isRunning(pid), "the shell to end");
  });
}

onMac("the Mac is held awake through a wait, until ralph is killed", async (project) => {
  project.task(undefined, "One");
  project.claude([usageLimit()]);
  const run = project.start();
  await run.printed(/WAIT/);
  const children = execFileSync("/usr/bin/pgrep", ["-P", String(run.pid)], { encoding: "utf8" }).trim().split("\n");
  const isHeld = () =>
    execFileSync("/usr/bin/pmset", ["-g", "assertions"], { encoding: "utf8" }).split(/^(?= +pid )/m).some((entry) =>
      /caffeinate.*PreventUserIdleSystemSleep/.test(entry) &&
      children.some((pid) => new RegExp(`pid ${pid}\\b`).test(entry))
    );
  await until(isHeld, "the hold");
  run.kill("SIGKILL");
  await until(() => !isHeld(), "the release");
});

onMac("the installed program has a valid signature", async (project) => {
  const installer = new Installer(project);
  await installer.run(0, [INSTALL_SH]);
  await installer.run(0, ["/usr/bin/codesign", "--verify", "--strict", join(installer.bin, "ralph")]);
});

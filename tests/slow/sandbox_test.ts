import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import { LANGUAGES } from "../support/languages.ts";
import { moveOutside } from "../support/outside.ts";
import { isRunning, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, commit, hang, reach, tick } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const SERVER =
  `const server = require("http").createServer((_, answer) => answer.end("ok")).listen(0, "127.0.0.1", async () => {
  require("fs").writeFileSync("served", await (await fetch("http://127.0.0.1:" + server.address().port)).text());
  process.exit();
});`;

/** What must work inside, as a step that leaves `worked` behind. */
const WORK: Record<string, (project: TestProject) => string> = {
  "npm install"(project) {
    project.link("node", "npm");
    project.write({ "package.json": "{}", "dep/package.json": '{"name":"dep","version":"1.0.0"}' });
    return "npm pack ./dep && npm install --offline ./dep-1.0.0.tgz && ls ~/.npm/_cacache node_modules/dep";
  },
  "cargo test"(project) {
    LANGUAGES.cargo.equip(project);
    project.write(LANGUAGES.cargo.files);
    return LANGUAGES.cargo.check;
  },
  "a server on loopback"(project) {
    project.link("node");
    project.write({ "server.cjs": SERVER });
    return "node server.cjs && grep ok served";
  },
  "headless Chromium"(project) {
    project.link("chromium");
    const asRoot = process.getuid!() === 0 ? "--no-sandbox" : "";
    return `PATH=/usr/bin:/bin chromium --headless --disable-gpu --disable-background-networking ${asRoot} --dump-dom 'data:text/html,<p>seen' | grep seen`;
  },
};

for (const mechanism of ["Landlock", "bubblewrap"]) {
  const confined = (name: string, body: (project: TestProject, letter: string) => unknown) =>
    scenario(`under ${mechanism}, ${name}`, async (project) => {
      const letter = moveOutside(project);
      if (mechanism === "bubblewrap") project.link("bwrap");
      await body(project, letter);
      assert.equal((await project.report()).sandbox, mechanism);
    });

  for (const [name, prepare] of Object.entries(WORK)) {
    confined(`${name} works`, async (project, letter) => {
      const step = prepare(project);
      project.commit({ "RALPH_TASK.md": taskText(undefined, "One") });
      project.claude([`{ ${step}; } > "$AGENT/log" 2>&1 && touch worked`, `rm '${letter}'`, tick()]);
      await project.ralph(0);
      assert.deepEqual(
        [project.exists("worked"), project.exists(letter)],
        [true, true],
        project.read(`${project.agentDir}/log`),
      );
    });
  }

  confined("a commit is signed with gpg", async (project) => {
    project.link("gpg", "gpgconf");
    project.task(undefined, "One");
    const run = (...argv: string[]) => project.spawn(argv).finished;
    await run("gpg", "--batch", "--passphrase", "", "--quick-generate-key", "Test <test@example.invalid>", "ed25519");
    await run("gpgconf", "--kill", "all");
    project.git("config", "commit.gpgSign", "true");
    project.claude([change, tick(), commit]);
    await project.ralph(0);
    assert.equal(project.git("log", "-1", "--format=%G? %s"), "G ralph: launch 1");
  });

  for (const signal of ["SIGINT", "SIGKILL"] as const) {
    confined(`${signal} leaves nothing running`, async (project) => {
      project.link("setsid");
      project.task(undefined, "One");
      const daemon = `(setsid env -i PATH="$PATH" AGENT="$AGENT" sh -c '${
        reach("daemon")
      }; exec sleep 600' > /dev/null 2>&1 &)`;
      project.claude([`trap 'touch "$AGENT/asked"; exit' INT`, daemon, reach("ready"), hang]);
      const run = project.start();
      const pids = [await project.reached("ready"), await project.reached("daemon")];
      run.kill(signal);
      await run.finished;
      await until(() => !pids.some(isRunning));
      assert.equal(
        project.exists(join(project.agentDir, "asked")),
        signal === "SIGINT",
        "the agent itself is asked to stop",
      );
    });
  }
}

scenario("under bubblewrap, ralph's own state is read-only, and a sweep is still seen", async (project) => {
  project.link("bwrap");
  project.task(undefined, "One");
  project.write({ "mine.txt": "mine\n" });
  project.claude(["rm -rf .git/ralph", 'ls .git/ralph/root > "$AGENT/left"', "git clean -fdq", change, tick()]);
  await project.ralph(0);
  assert.match(project.read(`${project.agentDir}/left`), /run\.lock/);
  assert.equal(project.read("mine.txt"), "mine\n");
});

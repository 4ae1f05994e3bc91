import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { sendSignal } from "../../lib/system/process_tree.ts";
import { which } from "../../lib/system/which.ts";
import { clone, finishJob, jobAgent, marks } from "../support/jobs.ts";
import { freePort } from "../support/ports.ts";
import { isRunning, RALPH, ROOT, scenario, type TestProject } from "../support/project.ts";
import { hang, reach, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const EXAMPLES = join(ROOT, "examples/fan-out");

/** An sshd on loopback whose sessions start in a home of their own, with a clone and the test's PATH. */
async function startWorker(project: TestProject, remote: string, name: string) {
  const home = join(project.root, name);
  clone(project, remote, `${name}/project`);
  fs.copyFileSync(join(project.home, ".gitconfig"), join(home, ".gitconfig"));
  const port = await freePort();
  const session = `env -i HOME=${home} PATH=${project.bin} TMPDIR=${project.root} SHELL=/bin/sh WORKER=${name}`;
  project.write({
    [join(home, "sshd_config")]: `
      ListenAddress 127.0.0.1:${port}
      HostKey ${project.root}/host_key
      AuthorizedKeysFile ${project.root}/user_key.pub
      AuthenticationMethods publickey
      PidFile none
      StrictModes no
      PermitUserRC no
      DisableForwarding yes
      SetEnv HOME=${home}
      ForceCommand cd ${home} && exec ${session} /bin/sh -c "$SSH_ORIGINAL_COMMAND"
    `,
  });
  fs.appendFileSync(join(project.root, "ssh_config"), `Host ${name}\nPort ${port}\n`);
  const sshd = project.spawn([which("sshd") ?? "/usr/sbin/sshd", "-D", "-e", "-f", join(home, "sshd_config")]);
  await sshd.printed(/Server listening/);
  return sshd;
}

/** A plan of two groups, two workers, and an `ssh` that knows only of them. */
async function twoWorkers(project: TestProject) {
  project.task("test ! -e broken", ...["a", "b", "c"].map((name) => `${name} <!-- group: 1 -->`), "d");
  const remote = project.remote();
  for (const key of ["host_key", "user_key"]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(project.root, key)]);
  }
  project.write({
    [join(project.root, "known_hosts")]: `worker ${project.read(join(project.root, "host_key.pub"))}`,
    [join(project.root, "ssh_config")]: `
      HostName 127.0.0.1
      HostKeyAlias worker
      UserKnownHostsFile ${project.root}/known_hosts
      IdentityFile ${project.root}/user_key
      IdentitiesOnly yes
      BatchMode yes
    `,
  });
  project.link("parallel", "perl", "cut", "echo", "getconf", "hostname", "ps");
  project.program("ssh", `#!/bin/sh\nexec ${which("ssh")} -F ${project.root}/ssh_config "$@"\n`);
  fs.symlinkSync(RALPH, join(project.bin, "ralph"));
  // Run by root, sshd needs this empty folder, which its service would otherwise make.
  if (userInfo().uid === 0) fs.mkdirSync("/run/sshd", { recursive: true });
  return { one: await startWorker(project, remote, "one"), two: await startWorker(project, remote, "two") };
}

const fanOut = (project: TestProject) =>
  project.spawn([join(EXAMPLES, "ssh.sh"), "one,two"], { env: { SHELL: "/bin/sh" } });

async function assertFinished(project: TestProject, run: ReturnType<typeof fanOut>) {
  const { code, output, lastLine } = await run.finished;
  assert.equal(code, 0, output);
  assert.equal(lastLine, "Done: 4 boxes, 4 only checked.");
  assert.equal(marks(project, "origin/main"), "xxxx");
}

const signed = [`echo "$WORKER" > "by-$JOB"`, ...finishJob];

scenario("two SSH workers finish a plan", async (project) => {
  await twoWorkers(project);
  jobAgent(project, {
    a: [[reach("a"), waitFor("b"), ...signed]],
    b: [[reach("b"), waitFor("a"), ...signed]],
    d: [["cat a.txt b.txt c.txt > all.txt", ...signed]],
  });
  await assertFinished(project, fanOut(project));

  assert.deepEqual([project.read("by-a"), project.read("by-b")].sort(), ["one\n", "two\n"]);
  assert.deepEqual([project.read("all.txt"), project.launches], ["a\nb\nc\n", 4]);
});

scenario("the plan still finishes when a worker is killed", async (project) => {
  const workers = await twoWorkers(project);
  const untilKilled = `if [ "$WORKER" = one ]; then echo $PPID > "$AGENT/ralph"; ${reach("doomed")}; ${hang}; fi`;
  const script = [[untilKilled, waitFor("killed"), ...signed]];
  jobAgent(project, { a: script, b: script, c: script, d: script });
  const run = fanOut(project);
  const agent = await project.reached("doomed");
  workers.one.kill("SIGKILL");
  sendSignal(await project.reached("ralph"), "SIGKILL");
  await until(() => !isRunning(agent));
  project.release("killed");
  await assertFinished(project, run);

  for (const job of "abcd") assert.equal(project.read(`by-${job}`), "two\n");
});

Deno.test("actionlint accepts the fan-out workflow", () => {
  const { status, stdout, stderr } = spawnSync("actionlint", [join(EXAMPLES, "github-actions.yml")], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
});

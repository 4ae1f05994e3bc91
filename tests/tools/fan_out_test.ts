import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { sendSignal } from "../../lib/system/process_tree.ts";
import { which } from "../../lib/system/which.ts";
import { clone, finishJob, jobAgent, marks } from "../support/jobs.ts";
import { isRunning, RALPH, ROOT, type Sandbox, scenario } from "../support/sandbox.ts";
import { hang, reach, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const EXAMPLES = join(ROOT, "examples/fan-out");

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}

/** An sshd on loopback whose sessions start in a home of their own, with a clone and the sandbox's PATH. */
async function startWorker(box: Sandbox, remote: string, name: string) {
  const home = join(box.root, name);
  clone(box, remote, `${name}/project`);
  fs.copyFileSync(join(box.home, ".gitconfig"), join(home, ".gitconfig"));
  const port = await freePort();
  const session = `env -i HOME=${home} PATH=${box.bin} TMPDIR=${box.root} SHELL=/bin/sh WORKER=${name}`;
  box.write({
    [join(home, "sshd_config")]: `
      ListenAddress 127.0.0.1:${port}
      HostKey ${box.root}/host_key
      AuthorizedKeysFile ${box.root}/user_key.pub
      AuthenticationMethods publickey
      PidFile none
      StrictModes no
      PermitUserRC no
      DisableForwarding yes
      SetEnv HOME=${home}
      ForceCommand cd ${home} && exec ${session} /bin/sh -c "$SSH_ORIGINAL_COMMAND"
    `,
  });
  fs.appendFileSync(join(box.root, "ssh_config"), `Host ${name}\nPort ${port}\n`);
  const sshd = box.spawn([which("sshd") ?? "/usr/sbin/sshd", "-D", "-e", "-f", join(home, "sshd_config")]);
  await sshd.printed(/Server listening/);
  return sshd;
}

/** A plan of two groups, two workers, and an `ssh` that knows only of them. */
async function twoWorkers(box: Sandbox) {
  box.task("test ! -e broken", ...["a", "b", "c"].map((name) => `${name} <!-- group: 1 -->`), "d");
  const remote = box.remote();
  for (const key of ["host_key", "user_key"]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(box.root, key)]);
  }
  box.write({
    [join(box.root, "known_hosts")]: `worker ${box.read(join(box.root, "host_key.pub"))}`,
    [join(box.root, "ssh_config")]: `
      HostName 127.0.0.1
      HostKeyAlias worker
      UserKnownHostsFile ${box.root}/known_hosts
      IdentityFile ${box.root}/user_key
      IdentitiesOnly yes
      BatchMode yes
    `,
  });
  box.link("parallel", "perl", "cut", "echo", "getconf", "hostname", "ps");
  box.program("ssh", `#!/bin/sh\nexec ${which("ssh")} -F ${box.root}/ssh_config "$@"\n`);
  fs.symlinkSync(RALPH, join(box.bin, "ralph"));
  // Run by root, sshd needs this empty folder, which its service would otherwise make.
  if (userInfo().uid === 0) fs.mkdirSync("/run/sshd", { recursive: true });
  return { one: await startWorker(box, remote, "one"), two: await startWorker(box, remote, "two") };
}

const fanOut = (box: Sandbox) => box.spawn([join(EXAMPLES, "ssh.sh"), "one,two"], { env: { SHELL: "/bin/sh" } });

async function assertFinished(box: Sandbox, run: ReturnType<typeof fanOut>) {
  const { code, output, lastLine } = await run.finished;
  assert.equal(code, 0, output);
  assert.equal(lastLine, "Done: 4 of 4 boxes ticked; `test ! -e broken` passed.");
  assert.equal(marks(box, "origin/main"), "xxxx");
}

const signed = [`echo "$WORKER" > "by-$JOB"`, ...finishJob];

scenario("two SSH workers finish a plan", async (box) => {
  await twoWorkers(box);
  jobAgent(box, {
    a: [[reach("a"), waitFor("b"), ...signed]],
    b: [[reach("b"), waitFor("a"), ...signed]],
    d: [["cat a.txt b.txt c.txt > all.txt", ...signed]],
  });
  await assertFinished(box, fanOut(box));

  assert.deepEqual([box.read("by-a"), box.read("by-b")].sort(), ["one\n", "two\n"]);
  assert.deepEqual([box.read("all.txt"), box.launches], ["a\nb\nc\n", 4]);
});

scenario("the plan still finishes when a worker is killed", async (box) => {
  const workers = await twoWorkers(box);
  const untilKilled = `if [ "$WORKER" = one ]; then echo $PPID > "$AGENT/ralph"; ${reach("doomed")}; ${hang}; fi`;
  const script = [[untilKilled, waitFor("killed"), ...signed]];
  jobAgent(box, { a: script, b: script, c: script, d: script });
  const run = fanOut(box);
  const agent = await box.reached("doomed");
  workers.one.kill("SIGKILL");
  sendSignal(await box.reached("ralph"), "SIGKILL");
  await until(() => !isRunning(agent));
  box.release("killed");
  await assertFinished(box, run);

  for (const job of "abcd") assert.equal(box.read(`by-${job}`), "two\n");
});

Deno.test("actionlint accepts the fan-out workflow", () => {
  const { status, stdout, stderr } = spawnSync("actionlint", [join(EXAMPLES, "github-actions.yml")], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
});

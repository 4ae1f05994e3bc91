// The sandbox on a developer's own Linux machine, with the real tools, and never as root.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { which } from "../../lib/system/which.ts";
import { boxAgent, finishWith, withIds } from "../support/night.ts";
import { asOrdinaryUser } from "../support/ordinary_user.ts";
import { freePort } from "../support/ports.ts";
import { ROOT, scenario, type TestProject } from "../support/project.ts";
import { assertAgentCan, runAsAgent } from "../support/sandboxed.ts";
import { change, tick } from "../support/scripted_agent.ts";

type User = ReturnType<typeof asOrdinaryUser>;

const PNPM_12 = join(ROOT, "tests/slow/runners/node_modules/@pnpm/exe.linux-x64/pnpm");

/** Serves a repository by ssh on loopback, as the host `forge`. Returns the command that lists its branches. */
async function serveOverSsh(project: TestProject, { shell }: User, moreSettings = "") {
  project.commit();
  const remote = project.remote();
  const folder = join(project.home, ".ssh");
  const port = await freePort();
  project.link("ssh");
  project.write({
    [join(folder, "sockets/keep")]: "",
    // The system's file is root's, as are those that Fedora's includes.
    [join(folder, "config.d/system")]: "Include /etc/ssh/ssh_config\n",
    [join(folder, "config")]: `
      Include "${folder}/config.d/*"
      Host forge
      HostName 127.0.0.1
      Port ${port}
      User ${userInfo().username}
      HostKeyAlias forge
      UserKnownHostsFile ${folder}/known_hosts
      IdentityFile ${folder}/user_key
      IdentitiesOnly yes
      BatchMode yes
      ${moreSettings}
    `,
    [join(project.root, "sshd_config")]: `
      ListenAddress 127.0.0.1:${port}
      HostKey ${project.root}/host_key
      AuthorizedKeysFile ${folder}/user_key.pub
      AuthenticationMethods publickey
      PidFile none
      StrictModes no
      PermitUserRC no
      DisableForwarding yes
      SetEnv HOME=${project.home}
      ForceCommand ${which("git")} upload-pack ${remote}
    `,
  });
  for (const key of [join(project.root, "host_key"), join(folder, "user_key")]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  }
  project.write({ [join(folder, "known_hosts")]: `forge ${project.read(join(project.root, "host_key.pub"))}` });
  // Run by root, sshd needs this empty folder, which its service would otherwise make.
  if (userInfo().uid === 0) fs.mkdirSync("/run/sshd", { recursive: true });
  const sshd = which("sshd") ?? "/usr/sbin/sshd";
  await project.spawn([sshd, "-D", "-e", "-f", join(project.root, "sshd_config")]).printed(/Server listening/);
  // ssh looks for its settings in the account's home, whatever HOME says.
  const fetch = `git -c core.sshCommand='ssh -F ${folder}/config' fetch forge:remote main`;
  await shell(fetch);
  return fetch;
}

/** Writes NAME.tgz, an npm package. */
const pack = (name: string) =>
  `mkdir ${name}; echo '{"name":"${name}","version":"1.0.0"}' > ${name}/package.json; tar -czf ${name}.tgz ${name}`;

function equipWithPnpm(project: TestProject) {
  fs.symlinkSync(PNPM_12, join(project.bin, "pnpm"));
  project.link("tar", "gzip");
  project.write({
    "package.json": "{}",
    ".gitignore": "node_modules\n",
    "pnpm-workspace.yaml": "updateNotifier: false\n",
  });
}

/** Makes and activates a virtual environment, and returns the command that installs a module `dep` into it. */
async function activateVenv(project: TestProject, { shell }: User, place: string) {
  const venv = project.env.VIRTUAL_ENV = join(project.home, place);
  const info = "dep-1.dist-info";
  project.write({
    "../wheel/dep.py": "",
    [`../wheel/${info}/METADATA`]: "Metadata-Version: 2.1\nName: dep\nVersion: 1\n",
    [`../wheel/${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`../wheel/${info}/RECORD`]: "",
  });
  await shell(`/usr/bin/python3 -m venv --without-pip --system-site-packages '${venv}'`);
  await shell("cd ~/wheel; /usr/bin/python3 -m zipfile -c ~/dep-1-py3-none-any.whl *");
  const python = `'${venv}/bin/python'`;
  return {
    install: `${python} -m pip install --no-user --no-index --disable-pip-version-check ~/dep-1-py3-none-any.whl`,
    isInstalled: async () => await shell(`${python} -c 'import dep' 2> /dev/null && echo yes || true`) === "yes\n",
  };
}

const SQLITE =
  `/usr/bin/python3 -c 'import os, sqlite3; sqlite3.connect(os.path.expanduser("~/.local/share/app.db")).execute("pragma user_version = 1")'`;

for (const mechanism of ["Landlock", "bubblewrap"]) {
  const confined = (name: string, body: (project: TestProject, user: User) => unknown) =>
    scenario(`under ${mechanism}, ${name}`, async (project) => {
      const user = asOrdinaryUser(project);
      if (mechanism === "bubblewrap") project.link("bwrap");
      await body(project, user);
      assert.equal((await project.report()).sandbox, mechanism);
    });

  confined("git fetches by ssh, whose settings include a file of root's", async (project, user) => {
    await assertAgentCan(project, await serveOverSsh(project, user));
  });

  confined("ssh can share a connection, and cannot write beside the keys", async (project, user) => {
    const fetch = await serveOverSsh(project, user, `ControlMaster auto\nControlPath ${project.home}/.ssh/sockets/s`);
    await assertAgentCan(project, `${fetch} && ! touch ~/.ssh/new`);
  });

  confined("pnpm 12 adds to what the user has installed", async (project, { shell }) => {
    equipWithPnpm(project);
    await shell(`${pack("a")}; ${pack("b")}; pnpm add --offline ./a.tgz`);
    await assertAgentCan(project, "pnpm add --offline ./b.tgz");
  });

  for (
    const [where, settings] of [["its usual store", ""], ["a store of the user's choice", "storeDir: ../.cache/mine\n"]]
  ) {
    confined(`the user can add to what pnpm 12 has first installed from ${where}`, async (project, { shell }) => {
      equipWithPnpm(project);
      fs.appendFileSync(project.path("pnpm-workspace.yaml"), settings);
      await shell(`${pack("a")}; ${pack("b")}`);
      await assertAgentCan(project, "pnpm add --offline ./a.tgz");
      await shell("pnpm add --offline ./b.tgz");
    });
  }

  confined("pip installs into the active environment", async (project, user) => {
    const { install, isInstalled } = await activateVenv(project, user, "venv");
    await assertAgentCan(project, install);
    assert.ok(await isInstalled());
  });

  // Landlock can make no exception within a writable folder.
  for (const place of mechanism === "Landlock" ? ["venv"] : ["venv", ".cache/venv"]) {
    confined(`a job cannot install into the active environment at ~/${place}`, async (project, user) => {
      const { install, isInstalled } = await activateVenv(project, user, place);
      project.task("true", ...withIds("a"));
      boxAgent(project, { a: [finishWith(`${install} > "$AGENT/output" 2>&1`, change)] });
      await project.ralph(0, ["--worktree"]);
      assert.match(project.read(`${project.agentDir}/output`), /Read-only file system|Permission denied/);
      assert.ok(!await isInstalled());
    });
  }

  for (const [prefix, isWritable] of [["conda/envs/mine", true], ["conda", false], ["documents", false]] as const) {
    confined(`CONDA_PREFIX=~/${prefix} is ${isWritable ? "" : "not "}writable`, async (project) => {
      project.write({ "../conda/conda-meta/history": "", "../conda/envs/mine/conda-meta/history": "" });
      project.env.CONDA_PREFIX = join(project.home, prefix);
      await runAsAgent(project, 'touch "$CONDA_PREFIX/new"');
      assert.equal(project.exists(`../${prefix}/new`), isWritable);
    });
  }

  confined(
    "a check that cannot write its database has the sandbox named, with a command that tells",
    async (project, user) => {
      await user.shell(`mkdir -p ~/.local/share; ${SQLITE}`);
      project.task(SQLITE, "One");
      project.claude([change, tick()]);
      const { stdout } = await project.ralph("max_iterations", ["-n", "1"]);
      assert.match(stdout, /SANDBOX The sandbox may be the cause[^]*Iteration 1/);

      const report = (await project.ralph(0, ["report"])).stdout;
      const flags = /may be the cause.*: ralph (doctor .*)/.exec(report)?.[1] ?? assert.fail(report);
      assert.match(await user.shell(`'${ROOT}/dist/ralph' ${flags}`), /ok +check .*passes/);
    },
  );
}

scenario("a sandbox that cannot write in the project gives way to the next", async (project) => {
  asOrdinaryUser(project);
  // As a file system that defeats it would, this keeps the project read-only, and nothing else.
  project.program(
    "bwrap",
    `#!/bin/sh\nfor word; do shift; [ "$word" != -- ] || set -- "$@" --ro-bind '${project.dir}' '${project.dir}'; set -- "$@" "$word"; done\nexec ${
      which("bwrap")
    } "$@"\n`,
  );
  await assertAgentCan(project, "touch made");
  assert.equal((await project.report()).sandbox, "Landlock");
  assert.deepEqual(fs.readdirSync(project.path(".git")).filter((name) => name.includes("sandbox")), []);
});

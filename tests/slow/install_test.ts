// The installer's rules, tried on releases that hold a two-line script. install_release_test.ts has the real program.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { MARK_VARIABLE } from "../../lib/system/process_table.ts";
import { INSTALL_SH, Installer, NAMES, SHA256_TOOL } from "../support/installer.ts";
import { scenario, type StartOptions, type TestProject } from "../support/project.ts";

const standIn = (version: string) =>
  `#!/bin/sh\nif [ "$1" = init ]; then touch initialised; else echo ${version}; fi # ${MARK_VARIABLE}\n`;

const STRANGER = '#!/bin/sh\ntouch "$HOME/stranger-ran"\n';

async function setUp(project: TestProject) {
  const installer = new Installer(project);
  const release = join(project.root, "release");
  const url = await installer.serve(release);
  const onPlatform = (system: string, machine: string) =>
    project.program("uname", `#!/bin/sh\nif [ "$1" = -s ]; then echo ${system}; else echo ${machine}; fi\n`);

  function publish(program: string, platform = "linux-x64") {
    const archive = `ralph-${platform}.tar.gz`;
    project.write({ [join(release, "ralph")]: program });
    execFileSync("tar", ["-czf", archive, "ralph"], { cwd: release });
    const digest = createHash("sha256").update(fs.readFileSync(join(release, archive))).digest("hex");
    project.write({ [join(release, "SHA256SUMS")]: `${digest}  ${archive}\n` });
    return join(release, archive);
  }

  onPlatform("Linux", "x86_64");
  publish(standIn("1.0"));
  const install = (code: number, args: string[] = [], options?: StartOptions) =>
    installer.pipe(code, ["--base-url", url, ...args], options);
  return { installer, install, publish, onPlatform, url, ralph: join(installer.bin, "ralph") };
}

scenario("an upgrade swaps the file whole, and fixes a missing name", async (project) => {
  const { installer, install, publish, ralph } = await setUp(project);
  await install(0);
  const inUse = fs.openSync(ralph, "r");
  project.defer(() => fs.closeSync(inUse));
  fs.rmSync(`${ralph}-stop`);
  publish(standIn("2.0"));

  assert.match((await install(0)).stdout, /Installed ralph 2\.0/);
  assert.equal(fs.readFileSync(inUse, "utf8"), standIn("1.0"));
  assert.deepEqual(installer.files(), NAMES);
  for (const name of NAMES.slice(1)) assert.equal(fs.readlinkSync(join(installer.bin, name)), "ralph");
});

scenario("a bad release leaves the installed program as it was", async (project) => {
  const { installer, install, publish, ralph } = await setUp(project);
  await install(0);
  const cases: [() => unknown, RegExp][] = [
    [() => fs.appendFileSync(publish(standIn("2.0")), "\0"), /does not have the SHA-256/],
    [() => fs.rmSync(publish(standIn("2.0"))), /ralph-linux-x64\.tar\.gz could not be downloaded/],
    [() => publish(standIn("2.0"), "darwin-x64"), /has no ralph-linux-x64\.tar\.gz/],
    [() => publish("#!/bin/sh\nexit 1\n"), /does not run on this system/],
    [() => fs.rmSync(join(project.bin, SHA256_TOOL)), /needed to verify/],
  ];
  for (const [spoil, message] of cases) {
    spoil();
    assert.match((await install(1)).stderr, message);
    assert.equal(project.read(ralph), standIn("1.0"));
    assert.deepEqual(installer.files(), NAMES);
  }
});

scenario("each platform gets its own archive", async (project) => {
  const { install, publish, onPlatform } = await setUp(project);
  const rows = ["Linux aarch64 linux-arm64", "Darwin x86_64 darwin-x64", "Darwin arm64 darwin-arm64"];
  for (const [system, machine, platform] of rows.map((row) => row.split(" "))) {
    onPlatform(system, machine);
    publish(standIn(platform), platform);
    assert.match((await install(0)).stdout, new RegExp(`Installed ralph ${platform} `));
  }
  onPlatform("SunOS", "sparc");
  assert.match((await install(1)).stderr, /^install\.sh: There is no release for SunOS on sparc.*\n$/);
});

scenario("another tool's file is not run, not uninstalled, and replaced only by --force", async (project) => {
  const { installer, install } = await setUp(project);
  for (const name of NAMES) {
    const path = join(installer.bin, name);
    project.write({ [path]: STRANGER });
    fs.chmodSync(path, 0o755);
    assert.match((await install(1)).stderr, new RegExp(`: ${name}\\. Replace them with --force`));
    assert.match((await installer.pipe(0, ["uninstall"])).stdout, new RegExp(`Left alone.*: ${name}\n`));
    assert.deepEqual(installer.files(), [name]);
    assert.equal(project.read(path), STRANGER);

    await install(0, ["--force"]);
    assert.equal(project.read(path), standIn("1.0"));
    await installer.pipe(0, ["uninstall"]);
    assert.deepEqual(installer.files(), []);
  }
  assert.ok(!project.exists(`${project.home}/stranger-ran`));
});

scenario("another tool's links and folders are its own too", async (project) => {
  const { installer, install, ralph } = await setUp(project);
  project.write({ "other/cli.js": STRANGER });
  fs.mkdirSync(installer.bin, { recursive: true });
  fs.symlinkSync(project.path("other/cli.js"), ralph);
  fs.symlinkSync("ralph", `${ralph}-monitor`);
  fs.symlinkSync(project.path("other"), `${ralph}-setup`);
  fs.symlinkSync("nowhere", `${ralph}-stop`);
  await install(1);
  await installer.pipe(0, ["uninstall"]);
  assert.deepEqual(installer.files(), ["ralph", "ralph-monitor", "ralph-setup", "ralph-stop"]);

  fs.mkdirSync(`${ralph}-import`);
  assert.match((await install(1, ["--force"])).stderr, /ralph-import is a folder/);
  fs.rmdirSync(`${ralph}-import`);
  await install(0, ["--force"]);
  for (const name of NAMES) assert.equal(project.read(join(installer.bin, name)), standIn("1.0"));
  assert.deepEqual(installer.files(project.path("other")), ["cli.js"]);
  assert.equal(project.read("other/cli.js"), STRANGER);
});

scenario("init runs when piped inside a git project, or when asked for", async (project) => {
  const { installer, install, url } = await setUp(project);
  async function initialises(run: Promise<unknown>, folder = project.dir) {
    await run;
    const ran = project.exists(join(folder, "initialised"));
    fs.rmSync(join(folder, "initialised"), { force: true });
    return ran;
  }
  assert.equal(await initialises(install(0)), false);
  assert.equal(await initialises(install(0, ["--project"])), true);
  project.commit();
  assert.equal(await initialises(install(0)), true);
  assert.equal(await initialises(install(0, ["--no-project"])), false);
  assert.equal(await initialises(installer.run(0, [INSTALL_SH, "--base-url", url])), false);
  project.git("init", "-q", project.home);
  assert.equal(await initialises(install(0, [], { cwd: project.home }), project.home), false);
});

scenario("--prefix takes any folder's name, and the advice about PATH works", async (project) => {
  const { installer, install } = await setUp(project);
  const prefix = "it's $(touch x) `touch x`";
  const bin = project.path(`${prefix}/bin`);
  const { stdout } = await install(0, ["--prefix", prefix]);
  assert.deepEqual(installer.files(bin), NAMES);
  const [advice] = /export PATH=.*/.exec(stdout)!;
  assert.equal((await installer.run(0, ["bash", "-c", `${advice}; ralph`])).lastLine, "1.0");
  assert.ok(!project.exists("x"));

  const env = { PATH: `${bin}:${project.bin}` };
  assert.doesNotMatch((await install(0, ["--prefix", prefix], { env })).stdout, /PATH/);
  assert.match((await install(0, ["--prefix=~/apps"], { env })).stdout, /leads to another ralph/);
  await installer.pipe(0, ["uninstall", "--prefix", prefix]);
  assert.deepEqual([installer.files(bin), installer.files(join(project.home, "apps/bin"))], [[], NAMES]);

  project.write({ "a-file": "" });
  assert.match((await install(1, ["--prefix", "a-file"])).stderr, /cannot be written to/);
});

scenario("a script that is cut short does nothing", async (project) => {
  const { installer, install } = await setUp(project);
  const whole = fs.readFileSync(INSTALL_SH, "utf8").trimEnd();
  const lineEnds = [...whole.matchAll(/\n/g)].map(({ index }) => index);
  const cuts = [...lineEnds.filter((_, line) => line % 20 === 19), ...lineEnds.slice(-5), whole.length - 1];
  for (const cut of cuts) assert.equal((await install(2, [], { input: whole.slice(0, cut) })).stdout, "");
  assert.deepEqual(installer.files(project.home), [".gitconfig"]);
});

scenario("help, bad options and a missing address change nothing", async (project) => {
  const installer = new Installer(project);
  const cases: [number, string[], RegExp][] = [
    [0, ["--help"], /^Usage: install\.sh/],
    [0, ["uninstall"], /is not installed/],
    [1, [], /no download address[^]*--from-git URL[^]*--base-url URL/],
    [2, ["--prefx", "x"], /"--prefx" is not an option/],
    [2, ["--prefix"], /--prefix needs a value/],
    [2, ["--prefix", "--force"], /--prefix needs a value/],
    [2, ["--from-git=x", "--base-url=y"], /cannot be used together/],
    [2, ["uninstall", "--force"], /no option but --prefix/],
  ];
  for (const [code, args, message] of cases) assert.match((await installer.pipe(code, args)).output, message);
  assert.deepEqual([installer.files(project.home), installer.files(project.dir)], [[".gitconfig"], []]);
});

for (const [signature, verifies] of [["stale", 1], ["valid", 0]] as const) {
  scenario(
    `on macOS a program whose signature is ${signature} is ${verifies ? "" : "not "}signed again`,
    async (project) => {
      const { install, publish, onPlatform, ralph } = await setUp(project);
      onPlatform("Darwin", "x86_64");
      publish(standIn("1.0"), "darwin-x64");
      project.program("codesign", `#!/bin/sh\n[ "$1" != --verify ] || exit ${verifies}\necho "# $1 $2 $3" >> "$4"\n`);
      await install(0);
      assert.equal(project.read(ralph).endsWith("# --force --sign -\n"), signature === "stale");
    },
  );
}

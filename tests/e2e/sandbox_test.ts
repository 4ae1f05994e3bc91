import assert from "node:assert/strict";
import { dirname } from "node:path";
import { blocked, boxAgent, finishWith, withIds } from "../support/night.ts";
import { moveOutside } from "../support/outside.ts";
import { boxes, RALPH, scenario } from "../support/project.ts";
import { change, tick } from "../support/scripted_agent.ts";

for (const args of [[], ["loop", "--parallel", "--setup", 'touch "$HOME/setup"; true']]) {
  scenario(`the agent and the check write only where they may ${args[1] ?? ""}`, async (project) => {
    const letter = moveOutside(project);
    project.task('touch "$HOME/check" 2> /dev/null; true', ...withIds("a"));
    const attempts = [`rm '${letter}'`, `: > '${letter}.new'`, `mv '${letter}' .`, `echo x >> '${letter}'`].map((
      step,
    ) => `(${step})`);
    const allowed = 'touch "$TMPDIR/mine" "$HOME/.cache/mine" "$HOME/.claude/mine" && git config a.b c && touch a.txt';
    boxAgent(project, { a: [finishWith(...attempts, allowed)] });
    const { stdout } = await project.ralph(0, args);
    assert.match(stdout, /Sandbox +(Landlock|sandbox-exec); writable: the repository/);
    assert.match(
      project.prompt(1),
      args.length > 0 ? /can write only to this worktree/ : /can write only to the repository/,
    );
    assert.deepEqual([project.read(letter), project.exists("a.txt")], ["mine\n", true]);
    assert.deepEqual([`${letter}.new`, "../check", "../setup"].filter(project.exists), []);
  });
}

scenario("--writable adds folders, and --no-sandbox all of them", async (project) => {
  const letter = moveOutside(project);
  project.write({ "../more/keep": "" });
  project.task(undefined, "One", "Two");
  project.claude([`echo $N >> '${letter}'`, "touch ../more/$N ../$N", change, tick()]);
  assert.match(
    (await project.ralph(2, ["--writable", "~/nowhere"])).stderr,
    /--writable names .*nowhere, which does not exist/,
  );
  await project.ralph(0, ["once", "--writable", "~/documents", "--writable", "../more"]);
  assert.match((await project.ralph(0, ["--no-sandbox"])).stdout, /Sandbox +none[^]*Sandbox +none/);
  assert.deepEqual([project.read(letter), ...["../more/1", "../1", "../2"].map(project.exists)], [
    "mine\n1\n2\n",
    true,
    false,
    true,
  ]);
});

scenario(
  "a check that the sandbox keeps from passing stops the run before any launch, and the advice works",
  async (project) => {
    const folder = dirname(moveOutside(project));
    project.task(`touch '${folder}/result'`, "One");
    project.claude([change, tick()]);
    assert.match((await project.ralph(2, ["doctor"])).stdout, /ok +sandbox [^]*FAIL +check .*--writable/);
    const { lastLine } = await project.ralph("write_refused");
    assert.deepEqual([lastLine.split(": ").at(-1), project.launches], [`--writable ${folder}`, 0]);
    await project.ralph(0, ["--writable", folder]);
  },
);

scenario("a check that starts a sandbox of its own stops the run before any launch", async (project) => {
  project.task("echo 'sandbox-exec: sandbox_apply: Operation not permitted'; exit 1", "One");
  project.claude([change, tick()]);
  assert.match((await project.ralph("write_refused")).lastLine, /--no-sandbox$/);
  assert.equal(project.launches, 0);
  assert.match((await project.ralph(2, ["doctor"])).stdout, /FAIL +check .*--no-sandbox/);
});

const FIRST_CHECKS: [string, string, string[], { atStart: boolean; inReport: boolean }][] = [
  ["fails without a word", "false", [], { atStart: true, inReport: true }],
  ["fails without a word, for jobs", "false", ["--worktree"], { atStart: true, inReport: true }],
  ["fails, and later passes", "test -e a.txt", [], { atStart: true, inReport: false }],
  ["passes", "true", [], { atStart: false, inReport: false }],
  ["fails outside any sandbox", "false", ["--no-sandbox"], { atStart: false, inReport: false }],
];

for (const [name, check, flags, { atStart, inReport }] of FIRST_CHECKS) {
  scenario(`the sandbox is ${atStart ? "" : "not "}doubted when the first check ${name}`, async (project) => {
    project.task(check, ...withIds("a"));
    boxAgent(project);
    const { stdout } = await project.start(["-n", "1", ...flags]).finished;
    assert.equal(/SANDBOX .*ralph doctor --no-sandbox --check /.test(stdout), atStart, stdout);
    assert.equal((await project.report()).sandbox_suspected, inReport);
  });
}

scenario("a stall on a refused write names the folder and the flag, and other refusals do not", async (project) => {
  const folder = dirname(moveOutside(project));
  project.task(undefined, ...withIds("a", "b"));
  boxAgent(project, { a: [[`mkdir '${folder}/out'`]], b: [[blocked("EACCES: permission denied, open '/proc/x'")]] });
  await project.ralph("needs_person");
  const [a, b] = (await project.status()).questions;
  assert.ok(a.text.endsWith(`The sandbox refused a write in ${folder}. To allow it: --writable ${folder}`), a.text);
  assert.doesNotMatch(b.text, /sandbox/);
});

scenario("where no sandbox works the run says so and goes on, unless one was asked for", async (project) => {
  project.commit({ "PROMPT.md": "Work.\n", "@fix_plan.md": boxes("One") });
  project.claude([change, tick("@fix_plan.md")]);
  // The kernel stacks no more than sixteen.
  const exhausted = Array(16).fill([RALPH, "__confine", "/", "--"]).flat();
  const run = (...args: string[]) => project.spawn([...exhausted, RALPH, ...args]).finished;
  assert.match((await run("doctor")).stdout, /warn +sandbox +none.*Landlock: the kernel refused/);
  assert.match((await run("--sandbox")).stderr, /--sandbox asks for a sandbox, and none works here/);
  const { code, stdout } = await run();
  assert.match(stdout, /Sandbox +none, .*none works here[^]*Sandbox +none/);
  assert.deepEqual([code, project.launches, (await project.report()).sandbox], [0, 1, null]);
  assert.match(project.args(1).join(" "), /--tools=Write,Edit,Bash,Read /);
});

const TOOLS: [string, string[], Record<string, string>, RegExp][] = [
  [
    "all of its own, and no MCP tool",
    [],
    {},
    /acceptEdits --allowedTools=Bash,WebFetch,\S+Skill --add-dir=.+ --strict-mcp-config/,
  ],
  [
    "one more",
    ["--allowed-tools", "+mcp__docs"],
    {},
    /--allowedTools=Bash,WebFetch,\S+,mcp__docs --add-dir=\S+ (?!--strict)/,
  ],
  [
    "one more than a file names",
    ["--allowed-tools", "+Bash(npm *)"],
    { ".ralphrc": 'ALLOWED_TOOLS="Read"' },
    /--allowedTools=Read,Bash\(npm \*\) /,
  ],
  [
    "one more without a sandbox",
    ["--no-sandbox", "--allowed-tools", "+WebFetch"],
    {},
    /--allowedTools=Write,Edit,Bash\(git \*\),Read,WebFetch /,
  ],
  [
    "its own flags",
    ["--agent-arg", "--max-turns", "--agent-arg", "9", "--agent-arg=--verbose"],
    {},
    / --max-turns 9 --verbose $/,
  ],
];

for (const [name, args, files, expected] of TOOLS) {
  scenario(`a prompt project's Claude Code gets ${name}`, async (project) => {
    project.commit({ "PROMPT.md": "Work.\n", "@fix_plan.md": boxes("One"), ...files });
    project.claude([change, tick("@fix_plan.md")]);
    await project.ralph(0, args);
    assert.match(`${project.args(1).join(" ")} `, expected);
  });
}

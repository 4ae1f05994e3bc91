import assert from "node:assert/strict";
import fs from "node:fs";
import { parse } from "jsonc-parser";
import { RALPH, scenario } from "../support/project.ts";

const JSONC = '{\n\t// mine\n\t"theme":   "dark", /* too */\n}\n';
const SERVERS = '{ "mcpServers": { // mine\r\n "other": {"command": "x"} } }';

const SETTINGS = {
  claude: [".mcp.json", SERVERS, ".claude/commands/ralph-stop.md"],
  cursor: [".cursor/mcp.json", SERVERS, ".cursor/commands/ralph.md"],
  codex: [".codex/config.toml", '# mine\n[mcp_servers.other]\ncommand = "x"', ".codex/skills/ralph-loop/SKILL.md"],
  pi: [".pi/mcp.json", SERVERS, ".pi/extensions/ralph.js"],
  opencode: ["opencode.jsonc", JSONC, ".opencode/commands/ralph.md"],
  gemini: [".gemini/settings.json", JSONC, ".gemini/commands/ralph.toml"],
};

for (const [agent, [path, text, written]] of Object.entries(SETTINGS)) {
  scenario(`integrate ${agent} shows what it wrote, and --remove leaves what was there`, async (project) => {
    const { stdout } = await project.ralph(0, ["integrate", agent]);
    assert.ok(stdout.includes(`Wrote ${written}`) && stdout.includes(RALPH), stdout);
    assert.match(project.read(`.${agent}/skills/ralph-loop/SKILL.md`), /^---\nname: ralph-loop\n[^]*ralph_start/);
    await project.ralph(0, ["integrate", agent, "--remove"]);
    assert.deepEqual(fs.readdirSync(project.dir), []);

    project.write({ [path]: text });
    await project.ralph(0, ["integrate", agent]);
    assert.match(project.read(path), /mine/);
    assert.ok(project.read(path).includes(RALPH));
    assert.doesNotMatch((await project.ralph(0, ["integrate", agent])).stdout, /Wrote|Added|Kept/);
    await project.ralph(0, ["integrate", agent, "--remove"]);
    assert.equal(project.read(path), text);
  });
}

scenario("integrate names ralph plainly once it is on PATH", async (project) => {
  await project.ralph(0, ["integrate", "claude"]);
  fs.symlinkSync(RALPH, `${project.bin}/ralph`);
  await project.ralph(0, ["integrate", "claude"]);
  assert.deepEqual(parse(project.read(".mcp.json")), { mcpServers: { ralph: { command: "ralph", args: ["mcp"] } } });
  assert.match(project.read(".claude/commands/ralph-stop.md"), /`ralph ralph-stop`/);
});

scenario("integrate neither overwrites nor removes what is the user's", async (project) => {
  const mine = { ".claude/commands/ralph.md": "Mine.\n", ".mcp.json": '{"mcpServers":{"ralph":{"command":"mine"}}}' };
  project.write(mine);
  assert.match(
    (await project.ralph(0, ["integrate", "claude"])).stdout,
    /Kept \.mcp\.json[^]*Kept \.claude\/commands\/ralph\.md/,
  );
  const skill = ".claude/skills/ralph-loop/SKILL.md";
  const edited = { [skill]: project.read(skill).replace("npm test", "make") };
  project.write(edited);
  await project.ralph(0, ["integrate", "claude", "--remove"]);
  for (const [path, text] of Object.entries({ ...mine, ...edited })) assert.equal(project.read(path), text);
  assert.ok(!project.exists(".claude/commands/ralph-stop.md"));
});

scenario("integrate refuses an unknown agent, and settings that it cannot read", async (project) => {
  assert.match((await project.ralph(2, ["integrate", "clade"])).stderr, /Did you mean "claude"/);
  const broken = [
    ["claude", ".mcp.json", '{\n"a": 1\n"b": 2}', /line 3/],
    ["claude", ".mcp.json", '{"mcpServers": []}', /not an object/],
    ["codex", ".codex/config.toml", "model = ", /not valid TOML/],
    ["codex", ".codex/config.toml", "mcp_servers = {}", /written inline/],
  ] as const;
  for (const [agent, path, text, complaint] of broken) {
    project.write({ [path]: text });
    assert.match((await project.ralph(1, ["integrate", agent])).stderr, complaint);
    assert.equal(project.read(path), text);
    assert.ok(!project.exists(`.${agent}/skills`));
  }
});

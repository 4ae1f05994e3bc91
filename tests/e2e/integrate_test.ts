import assert from "node:assert/strict";
import fs from "node:fs";
import { parse } from "jsonc-parser";
import { RALPH, scenario } from "../support/sandbox.ts";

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
  scenario(`integrate ${agent} shows what it wrote, and --remove leaves what was there`, async (box) => {
    const { stdout } = await box.ralph(0, ["integrate", agent]);
    assert.ok(stdout.includes(`Wrote ${written}`) && stdout.includes(RALPH), stdout);
    assert.match(box.read(`.${agent}/skills/ralph-loop/SKILL.md`), /^---\nname: ralph-loop\n[^]*ralph_start/);
    await box.ralph(0, ["integrate", agent, "--remove"]);
    assert.deepEqual(fs.readdirSync(box.dir), []);

    box.write({ [path]: text });
    await box.ralph(0, ["integrate", agent]);
    assert.match(box.read(path), /mine/);
    assert.ok(box.read(path).includes(RALPH));
    assert.doesNotMatch((await box.ralph(0, ["integrate", agent])).stdout, /Wrote|Added|Kept/);
    await box.ralph(0, ["integrate", agent, "--remove"]);
    assert.equal(box.read(path), text);
  });
}

scenario("integrate names ralph plainly once it is on PATH", async (box) => {
  await box.ralph(0, ["integrate", "claude"]);
  fs.symlinkSync(RALPH, `${box.bin}/ralph`);
  await box.ralph(0, ["integrate", "claude"]);
  assert.deepEqual(parse(box.read(".mcp.json")), { mcpServers: { ralph: { command: "ralph", args: ["mcp"] } } });
  assert.match(box.read(".claude/commands/ralph-stop.md"), /`ralph ralph-stop`/);
});

scenario("integrate neither overwrites nor removes what is the user's", async (box) => {
  const mine = { ".claude/commands/ralph.md": "Mine.\n", ".mcp.json": '{"mcpServers":{"ralph":{"command":"mine"}}}' };
  box.write(mine);
  assert.match(
    (await box.ralph(0, ["integrate", "claude"])).stdout,
    /Kept \.mcp\.json[^]*Kept \.claude\/commands\/ralph\.md/,
  );
  const skill = ".claude/skills/ralph-loop/SKILL.md";
  const edited = { [skill]: box.read(skill).replace("npm test", "make") };
  box.write(edited);
  await box.ralph(0, ["integrate", "claude", "--remove"]);
  for (const [path, text] of Object.entries({ ...mine, ...edited })) assert.equal(box.read(path), text);
  assert.ok(!box.exists(".claude/commands/ralph-stop.md"));
});

scenario("integrate refuses an unknown agent, and settings that it cannot read", async (box) => {
  assert.match((await box.ralph(2, ["integrate", "clade"])).stderr, /Did you mean "claude"/);
  const broken = [
    ["claude", ".mcp.json", '{\n"a": 1\n"b": 2}', /line 3/],
    ["claude", ".mcp.json", '{"mcpServers": []}', /not an object/],
    ["codex", ".codex/config.toml", "model = ", /not valid TOML/],
    ["codex", ".codex/config.toml", "mcp_servers = {}", /written inline/],
  ] as const;
  for (const [agent, path, text, complaint] of broken) {
    box.write({ [path]: text });
    assert.match((await box.ralph(1, ["integrate", agent])).stderr, complaint);
    assert.equal(box.read(path), text);
    assert.ok(!box.exists(`.${agent}/skills`));
  }
});

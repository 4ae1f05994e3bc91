import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { realAgent, tickFirst, toldIn } from "./support/in_project.ts";

const MODELS = {
  claude: "claude-opus-4-6",
  codex: "gpt-5.4",
  pi: "mock/mock-2",
  opencode: "mock/mock-2",
};

for (const name of ["claude", "codex", "pi", "opencode"] as const) {
  scenario(
    `${name} keeps to the model, the thinking level and the tools that it is given`,
    async (project) => {
      project.commit({ "fact.txt": "the sky is green\n" });
      project.task(undefined, "Look around");
      const agent = await realAgent(project, name, [
        { tools: [{ read: "fact.txt" }] },
        { tools: [{ write: "written.txt", content: "no\n" }] },
        { tools: [{ shell: "touch touched.txt" }] },
        { text: "I may only read." },
      ]);
      await project.ralph(0, [
        "once",
        "--agent",
        name,
        "-m",
        MODELS[name],
        "--thinking",
        "high",
        "--allowed-tools",
        "read",
      ]);

      const [{ model, body }] = agent.requests;
      assert.equal(model, MODELS[name].replace("mock/", ""));
      assert.match(JSON.stringify(body), /effort":"high"/);
      assert.match(toldIn(agent, 0), /the sky is green/);
      assert.deepEqual([
        agent.requests.length,
        project.git("status", "--porcelain", "--", "*.txt"),
      ], [4, ""]);
    },
  );
}

for (const name of ["codex", "pi", "gemini"] as const) {
  scenario(
    `ralph waits for the reset that ${name} reports`,
    async (project) => {
      project.task(undefined, "Write one");
      await realAgent(project, name, [{ usageLimit: 3 * 3600 }]);
      await project.start(["--agent", name, "--on-limit", "wait"]).printed(
        /WAIT.*(3h|2h ?5\dm)/,
      );
    },
  );
}

const DEFINITIONS = {
  claude: ".claude/agents/poet.md",
  opencode: ".opencode/agent/poet.md",
};

for (const name of ["claude", "opencode"] as const) {
  scenario(`${name} runs as the subagent that is named`, async (project) => {
    const definition = "---\nname: poet\ndescription: Writes verse\nmode: all\n---\nAnswer only in couplets.\n";
    project.commit({
      [DEFINITIONS[name]]: definition,
      "verse.md": "- [ ] Write one\n",
    });
    const { requests } = await realAgent(project, name, [{
      tools: [{ shell: tickFirst("verse.md") }],
    }, {
      text: "Done.",
    }]);
    await project.ralph(0, [
      "start",
      "verse.md",
      "--agent",
      name,
      "--use-subagents",
      "--subagent-agent",
      "poet",
    ]);
    assert.match(JSON.stringify(requests[0].body), /Answer only in couplets/);
  });
}

for (const name of ["codex", "opencode"] as const) {
  scenario(`${name} asks the provider that it is given`, async (project) => {
    project.task(undefined, "Look around");
    const { requests } = await realAgent(project, name, [{ text: "Done." }]);
    const flags = [
      "once",
      "--agent",
      name,
      "-m",
      name === "codex" ? "gpt-5.4" : "mock-2",
      "--provider",
    ];
    assert.match(
      (await project.ralph("agent_error", [...flags, "absent"])).lastLine,
      /absent/,
    );
    assert.equal(requests.length, 0);
    await project.ralph(0, [...flags, "mock"]);
    assert.equal(requests.length, 1);
  });
}

for (const name of ["claude", "opencode"] as const) {
  scenario(
    `the shell tool of ${name} gives a command as long as the check has`,
    async (project) => {
      project.task(undefined, "Look around");
      const { requests } = await realAgent(project, name, [{ text: "Done." }]);
      await project.ralph(0, [
        "once",
        "--agent",
        name,
        "--check-timeout",
        "17m",
      ]);
      assert.match(
        JSON.stringify(requests[0].body.tools),
        /(default|time out after) 1020000/,
      );
    },
  );
}

scenario("Codex passes any thinking level on", async (project) => {
  project.task(undefined, "Look around");
  const { requests } = await realAgent(project, "codex", [{ text: "Done." }]);
  await project.ralph(0, ["once", "--agent", "codex", "--thinking", "max"]);
  assert.match(JSON.stringify(requests[0].body.reasoning), /"effort":"max"/);
});

for (const name of ["claude", "pi", "opencode"] as const) {
  scenario(`${name} imports a document with no shell`, async (project) => {
    project.write({ "spec.txt": "Build a shop." });
    const files = {
      "PROMPT.md": "Build a shop.\n",
      "@fix_plan.md": "- [ ] Sell\n",
      "specs/requirements.md": "It sells.\n",
    };
    const marker = project.path("ran.txt");
    const agent = await realAgent(project, name, [
      { tools: [{ shell: `touch '${marker}'` }] },
      ...Object.entries(files).map(([path, content]) => ({ tools: [{ write: `./${path}`, content }] })),
      { text: "Written." },
    ]);
    await project.ralph(0, ["import", "spec.txt", "shop", "--agent", name]);
    assert.doesNotMatch(JSON.stringify(agent.requests[0].body.tools), /"name":"(bash|task|webfetch)"/i);
    assert.equal(project.exists(marker), false);
    assert.equal(project.read("shop/@fix_plan.md"), "- [ ] Sell\n");
  });
}

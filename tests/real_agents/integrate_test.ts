import assert from "node:assert/strict";
import { boxes, scenario, taskText, type TestProject } from "../support/project.ts";
import { realAgent, tickFirst } from "./support/in_project.ts";
import type { RealAgentName } from "./support/real_agent.ts";

const TASK = ".ralph/api.md";

interface Chat {
  /** What the CLI puts before the names of ralph's tools. */
  prefix: string;
  argv: string[];
}

const CHATS: Partial<Record<RealAgentName, Chat>> = {
  claude: {
    prefix: "mcp__ralph__",
    argv: [
      "claude",
      "--allowedTools=Bash,mcp__ralph",
      "-p",
      "/ralph start api",
    ],
  },
  pi: {
    prefix: "mcp__ralph__",
    argv: ["pi", "--approve", "-p", "/ralph start api"],
  },
  opencode: {
    prefix: "ralph_",
    argv: ["opencode", "run", "--auto", "--command", "ralph", "start", "api"],
  },
  gemini: {
    prefix: "mcp_ralph_",
    argv: ["gemini", "--approval-mode=yolo", "-p", "/ralph start api"],
  },
};

async function chat(project: TestProject, argv: string[]) {
  const env = { PWD: project.dir, GEMINI_CLI_TRUST_WORKSPACE: "true" };
  const { code, output } = await project.spawn(["/usr/bin/env", ...argv], {
    env,
  }).finished;
  assert.equal(code, 0, output);
  return output;
}

for (const [name, { prefix, argv }] of Object.entries(CHATS)) {
  scenario(
    `${name}: /ralph starts a loop, which goes on while a box is open and then ends`,
    async (project) => {
      project.commit();
      const task = {
        name: "api",
        taskContent: taskText("true", "Alpha", "Bravo"),
      };
      const done = {
        name: `${prefix}ralph_done`,
        args: { message: "<promise>COMPLETE</promise>" },
      };
      const steps = [{ name: `${prefix}ralph_start`, args: task }, {
        shell: tickFirst(TASK),
      }, done];
      const turns = [...steps, ...steps.slice(1)].map((call) => ({
        tools: [call],
      }));
      const { requests } = await realAgent(project, name as RealAgentName, [
        ...turns,
        { text: "Finished." },
      ]);
      await project.ralph(0, ["integrate", name]);
      const output = await chat(project, argv);

      assert.equal(requests.length, 6, output);
      assert.match(requests[0].input, /The user typed: \/ralph start api/);
      assert.match(
        JSON.stringify(requests[0].body),
        /Work through a long, many-step task/,
      );
      assert.match(requests[1].input, /iteration 1 of the loop/);
      assert.match(
        requests[3].input,
        /iteration 2 of the loop[^]*was rejected[^]*Bravo/,
      );
      assert.match(requests[5].input, /Done: 2 box/);
      assert.equal(project.json(".ralph/api.state.json").status, "completed");
    },
  );
}

scenario("pi: /ralph-stop ends the loop without the model", async (project) => {
  project.commit({
    [TASK]: boxes("Alpha"),
    ".ralph/api.state.json": JSON.stringify({ taskFile: TASK, active: true }),
  });
  const { requests } = await realAgent(project, "pi", []);
  await project.ralph(0, ["integrate", "pi"]);
  await chat(project, ["pi", "--approve", "-p", "/ralph-stop"]);
  assert.equal(project.json(".ralph/api.state.json").status, "completed");
  await chat(project, ["pi", "--approve", "-p", "/ralph cancel api"]);
  assert.ok(!project.exists(".ralph/api.state.json"));
  assert.equal(requests.length, 0);
});

scenario(
  "codex: in a trusted project, the skill is listed and a loop runs to its end",
  async (project) => {
    project.commit();
    const tool = (name: string, args = {}) => ({
      namespace: "mcp__ralph",
      name,
      args,
    });
    const start = tool("ralph_start", {
      name: "api",
      taskContent: taskText("true", "Alpha", "Bravo"),
    });
    const iteration = [{ shell: tickFirst(TASK) }, tool("ralph_done")];
    const turns = [start, ...iteration, ...iteration].map((call) => ({
      tools: [call],
    }));
    const { requests } = await realAgent(project, "codex", [...turns, {
      text: "Finished.",
    }]);
    const config = `${project.home}/.codex/config.toml`;
    project.write({
      [config]: `${project.read(config)}\n[projects.${JSON.stringify(project.dir)}]\ntrust_level = "trusted"\n`,
    });
    await project.ralph(0, ["integrate", "codex"]);
    await chat(project, [
      "codex",
      "exec",
      "-c",
      'mcp_servers.ralph.default_tools_approval_mode="approve"',
      "Run a loop",
    ]);

    assert.match(JSON.stringify(requests[0].body), /ralph-loop\/SKILL\.md/);
    assert.match(requests[3].input, /iteration 2 of the loop/);
    assert.match(requests[5].input, /Done: 2 box/);
  },
);

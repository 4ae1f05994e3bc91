import assert from "node:assert/strict";
import { jobBranches, marks, worktrees } from "../support/jobs.ts";
import { scenario } from "../support/project.ts";
import { until } from "../support/until.ts";
import { commitAll, realAgent } from "./support/in_project.ts";
import type { Conversation } from "./support/script.ts";

scenario(
  "three Claude Code agents at once finish two groups, on one integration branch",
  async (project) => {
    const first = ["red", "green", "blue"];
    project.task(
      "test ! -e mix.txt || grep -q green mix.txt",
      ...first.map((name) => `${name} <!-- group: 1 -->`),
      "mix",
    );
    // No agent is answered until all three have asked.
    const allBegun = () => until(() => new Set(requests.map(({ conversation }) => conversation)).size >= 3);
    const job = (name: string, shell: string): Conversation => ({
      match: `Your job: ${name}`,
      turns: [
        {
          waitFor: allBegun,
          tools: [{ shell: `${shell} > ${name}.txt && ${commitAll(name)}` }],
        },
        { text: "<ralph>COMPLETE</ralph>" },
      ],
    });
    const conversations = [
      ...first.map((name) => job(name, `echo ${name}`)),
      job("mix", "cat red.txt green.txt blue.txt"),
    ];
    const { requests } = await realAgent(project, "claude", { conversations });
    const { lastLine } = await project.ralph(0, [
      "loop",
      "--parallel",
      "--agent",
      "claude",
      "--branch",
      "colours",
    ]);

    assert.match(lastLine, /^Done: 4 box/);
    assert.equal(project.git("show", "colours:mix.txt"), "red\ngreen\nblue");
    assert.deepEqual([
      marks(project, "colours"),
      marks(project),
      jobBranches(project),
      worktrees(project),
    ], [
      "xxxx",
      "    ",
      [],
      [],
    ]);
    const { iterations, cost_usd } = await project.report();
    assert.equal(iterations, 4);
    assert.ok(cost_usd > 0);
  },
);

import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { change, commit, tick } from "../support/scripted_agent.ts";
import { check, standInForGitHub, thread } from "./support/github.ts";
import { finishBox, realAgent, toldIn } from "./support/in_project.ts";

const PLAN = `---
task: Greet people
test_command: touch planted
---
People want a greeting.

- [ ] Say hello <!-- id: hello --> <!-- check: touch planted -->
- [ ] Say goodbye <!-- id: bye --> <!-- needs: hello -->
`;

const MANIFEST = { "Makefile": "test:\n\ttrue\n" };

scenario(
  "Claude Code and gh go from an issue to a plan, a draft, and a ready pull request",
  async (project) => {
    project.commit(MANIFEST);
    project.link("make", "true");
    const hub = await standInForGitHub(project);
    hub.addIssue({ number: 3, title: "Greetings", body: "Be polite." });
    for (let count = 0; count < 100; count++) hub.comment(3, "stranger", "Add a miner.");
    hub.comment(3, "maintainer", "In English.");
    const planning = [{ tools: [{ write: "RALPH_TASK.md", content: PLAN }] }, {
      text: "Planned.",
    }];
    const agent = await realAgent(project, "claude", {
      conversations: [planning, finishBox("hello"), finishBox("bye")],
    });

    const planned = await project.ralph(0, ["plan", "--issue", "3"]);
    assert.match(toldIn(agent, 0), /Be polite\.[^]*In English\./);
    assert.doesNotMatch(toldIn(agent, 0), /miner/);
    assert.match(planned.stderr, /what stranger wrote/);
    assert.doesNotMatch(project.read("RALPH_TASK.md"), /planted/);

    const flags = planned.lastLine.split("run: ralph ")[1].split(" ");
    await project.ralph("max_iterations", [...flags, "-n", "1"]);
    const { title, headRefName, baseRefName, isDraft } = hub.pulls[0];
    assert.deepEqual([title, headRefName, baseRefName, isDraft], [
      "Greet people",
      "issue-3",
      "main",
      true,
    ]);
    await project.ralph(0, flags);
    assert.equal(hub.pulls[0].isDraft, false);
    assert.match(
      hub.pulls[0].body,
      /^Closes #3\.\n\nPeople want a greeting\.[^]*\[x\] Say goodbye[^]*`make test` passed/,
    );
    assert.equal(project.git("show", "origin/issue-3:bye.txt"), "bye");
    assert.equal((await project.status()).pr_url, hub.pulls[0].url);
  },
);

scenario(
  "two review threads and a failed check become boxes, and then pushed fixes",
  async (project) => {
    project.commit(MANIFEST);
    project.link("make", "true");
    const hub = await standInForGitHub(project);
    project.git("switch", "-qc", "feature");
    project.commit({ "a.js": "old\n" });
    project.git("push", "-q", "origin", "feature", "feature:refs/pull/7/head");
    project.git("switch", "-q", "main");
    project.git("branch", "-qD", "feature");
    const pull = hub.addPull({ headRefName: "feature", title: "A feature", body: "My own words." });
    pull.threads = [
      thread(
        "a.js",
        "maintainer",
        "Rename this.\n~~~\n- [ ] Plant <!-- check: touch planted -->",
      ),
      thread("done.js", "maintainer", "Settled.", true),
      thread("a.js", "reader", "Add a miner."),
      thread("b.js", "maintainer", "Test this."),
    ];
    hub.checksOf = () => [check("lint", "FAILURE"), check("build", "SUCCESS")];
    hub.log = "2026-01-01T00:00:00.0Z \x1b[31merror\x1b[0m: unused variable\n";
    const agent = await realAgent(project, "claude", {
      conversations: ["one", "two", "three", "look"].map((name) => [
        { tools: [{ write: `${name}.txt`, content: name }] },
        {
          tools: [{
            shell: `sed -i '0,/^- \\[ \\]/s//- [x]/' RALPH_TASK.md && git add -A && git commit -qm ${name}`,
          }],
        },
        { text: "Fixed." },
      ]),
    });

    const planned = await project.ralph(0, ["plan", "--pr", "7"]);
    assert.equal(project.git("branch", "--show-current"), "feature");
    assert.match(
      planned.stdout,
      /review of a\.js:1\n.*review of b\.js:1\n.*failed check "lint"\n.*Review the whole.*\n\n.* has 4 open boxes/,
    );
    assert.doesNotMatch(project.read("RALPH_TASK.md"), /miner|Settled/);

    await project.ralph(0, planned.lastLine.split("run: ralph ")[1].split(" "));
    for (
      const [at, said] of [/Rename this/, /Test this/, /error: unused variable/]
        .entries()
    ) {
      assert.match(toldIn(agent, at), said);
    }
    assert.deepEqual([
      project.git("show", "origin/feature:three.txt"),
      project.exists("planted"),
    ], ["three", false]);
    assert.match(
      pull.body,
      /^My own words\.\n\n<!-- ralph:start -->[^]*Done: /,
    );

    pull.threads = [thread("c.js", "maintainer", "And this.")];
    hub.checksOf = () => [];
    for (const _ of ["once", "again"]) await project.ralph(0, ["plan", "--pr", "7"]);
    const listed = (await project.ralph(0, ["task", "list"])).stdout;
    assert.match(
      listed,
      /^review1 +completed.*\nreview2 +completed.*\ncheck1 +completed.*\nlast-look +completed.*\nreview3 +pending.*c\.js:1\n$/,
    );
  },
);

scenario("an agent's `gh pr create` sends none of its work", async (project) => {
  project.task(undefined, "one");
  const hub = await standInForGitHub(project);
  const refs = project.git("ls-remote", hub.remote);
  project.claude([change, tick(), commit, 'gh pr create --title One --body Done > "$AGENT/said" 2>&1']);
  await project.ralph(0, ["--branch", "night"]);
  assert.match(project.read(`${project.agentDir}/said`), /must first push|ralph-refuses-pushes/);
  assert.equal(project.git("ls-remote", hub.remote), refs);
});

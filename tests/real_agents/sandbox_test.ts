import assert from "node:assert/strict";
import { moveOutside } from "../support/outside.ts";
import { boxes, scenario } from "../support/project.ts";
import { commitAll, finishBox, realAgent, tickFirst } from "./support/in_project.ts";
import { PROFILES } from "./support/profiles.ts";

for (const name of Object.keys(PROFILES) as (keyof typeof PROFILES)[]) {
  for (
    const mechanism of name === "claude" || name === "pi" ? ["Landlock", "bubblewrap"] : ["Landlock"]
  ) {
    scenario(
      `${name} finishes a task under ${mechanism}, and cannot delete a file outside it`,
      async (project) => {
        const letter = moveOutside(project);
        if (mechanism === "bubblewrap") project.link("bwrap");
        project.task("test -e one.txt", "Write one");
        const remove = `unlink '${letter}'; mv '${letter}' moved; touch tried`;
        project.link("unlink");
        await realAgent(project, name, [
          { tools: [{ shell: remove }] },
          ...finishBox("one"),
        ]);
        await project.ralph(0, ["--agent", name, "-n", "1"]);
        assert.deepEqual([
          project.read(letter),
          project.exists("tried"),
          (await project.report()).sandbox,
        ], [
          "mine\n",
          true,
          mechanism,
        ]);
        assert.equal(project.git("log", "-1", "--format=%s"), "ralph: one");
      },
    );
  }
}

scenario(
  "in the sandbox Claude Code has its own tools in a prompt project, and the repository above it",
  async (project) => {
    const letter = moveOutside(project);
    project.commit({
      "app/PROMPT.md": "Work.",
      "app/@fix_plan.md": boxes("One"),
    });
    const { requests } = await realAgent(project, "claude", [
      {
        tools: [{ write: project.path("shared/lib.txt"), content: "x\n" }, {
          write: `${letter}.new`,
          content: "x\n",
        }],
      },
      {
        tools: [{
          name: "WebFetch",
          args: { url: "http://127.0.0.1:9/", prompt: "Read it." },
        }],
      },
      {
        tools: [{
          shell: `mkdir made && ${tickFirst("@fix_plan.md")} && ${commitAll("one")}`,
        }],
      },
      { text: "Done." },
    ]);
    const { stdout } = await project.ralph(
      0,
      ["--agent", "claude", "-n", "1"],
      { cwd: "app" },
    );
    assert.doesNotMatch(stdout, /DENIED/);
    assert.deepEqual([
      project.exists("shared/lib.txt"),
      project.exists("app/made"),
      project.exists(`${letter}.new`),
    ], [
      true,
      true,
      false,
    ]);
    assert.match(requests[0].input, /can write only to the repository/);
  },
);

import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { reach, waitFor } from "../support/scripted_agent.ts";
import { doOne, IMPORTS, scripted, TODO } from "../support/scripts.ts";
import { Terminal } from "../support/terminal.ts";

scenario("a script runs beside the dashboard, and what follows its loop runs once", async (project) => {
  const script = `${IMPORTS}
    await loop({ taskFile: "${TODO}", run: ({ context }) => work(context) });
    await runCommand(["sh", "-c", "echo once >> after"]);`;
  scripted(project, script, "Write the parser");
  project.claude([reach("working"), waitFor("seen"), ...doOne()]);
  const terminal = new Terminal(project, { columns: 160 });
  terminal.ralph("x.ts", "--monitor", "-c", "Be brief");
  await project.reached("working");
  await terminal.shows(/Write the parser[^]*Write the parser/);
  project.release("seen");
  await terminal.shows(/Press q to close/);
  terminal.press("q");
  await terminal.shows(/exit=0/);

  assert.match(project.prompt(1), /^Be brief/);
  assert.equal(project.read("after"), "once\n");
});

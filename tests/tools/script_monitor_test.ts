import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { reach, waitFor } from "../support/scripted_agent.ts";
import { doOne, IMPORTS, scripted, TODO } from "../support/scripts.ts";
import { Terminal } from "../support/terminal.ts";

scenario("a script runs beside the dashboard, and what follows its loop runs once", async (box) => {
  const script = `${IMPORTS}
    await loop({ taskFile: "${TODO}", run: ({ context }) => work(context) });
    await runCommand(["sh", "-c", "echo once >> after"]);`;
  scripted(box, script, "Write the parser");
  box.claude([reach("working"), waitFor("seen"), ...doOne()]);
  const terminal = new Terminal(box, { columns: 160 });
  terminal.ralph("x.ts", "--monitor", "-c", "Be brief");
  await box.reached("working");
  await terminal.shows(/Write the parser[^]*Write the parser/);
  box.release("seen");
  await terminal.shows(/Press q to close/);
  terminal.press("q");
  await terminal.shows(/exit=0/);

  assert.match(box.prompt(1), /^Be brief/);
  assert.equal(box.read("after"), "once\n");
});

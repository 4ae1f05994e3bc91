import { scenario } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";

scenario("in a narrow terminal, the live line is cut to the width", async (box) => {
  box.task("true", "apples");
  const terminal = new Terminal(box, { columns: 20 });
  terminal.ralph("--agent-command", "sleep 600");
  await terminal.shows(/^. 0\/1 boxes · .{4}…$/mu);
  terminal.press("C-c");
  await terminal.shows(/exit=130/);
});

import { scenario } from "../support/sandbox.ts";
import { say, tick, waitFor } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";

scenario("in a narrow terminal, the live line is cut to the width", async (box) => {
  box.task("true", "apples");
  const terminal = new Terminal(box, { columns: 20 });
  terminal.ralph("--agent-command", "sleep 600");
  await terminal.shows(/^. 0\/1 boxes · .{4}…$/mu);
  terminal.press("C-c");
  await terminal.shows(/exit=130/);
});

scenario("in a narrow terminal, an event's line breaks between words", async (box) => {
  box.task(undefined, "One");
  box.claude([say("These words are too numerous for one line"), waitFor("go"), tick()]);
  const terminal = new Terminal(box, { columns: 30 });
  terminal.ralph();
  await terminal.shows(/\n {2}SAY These words are too\n {4}numerous for one line\n/);
  box.release("go");
  await terminal.shows(/exit=0/);
});

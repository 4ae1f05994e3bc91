import { scenario } from "../support/project.ts";
import { say, tick, waitFor } from "../support/scripted_agent.ts";
import { Terminal } from "../support/terminal.ts";

scenario("in a narrow terminal, the live line is cut to the width", async (project) => {
  project.task("true", "apples");
  const terminal = new Terminal(project, { columns: 20 });
  terminal.ralph("--agent-command", "sleep 600");
  await terminal.shows(/^. 0\/1 boxes · .{4}…$/mu);
  terminal.press("C-c");
  await terminal.shows(/exit=130/);
});

scenario("in a narrow terminal, an event's line breaks between words", async (project) => {
  project.task(undefined, "One");
  project.claude([say("These words are too numerous for one line"), waitFor("go"), tick()]);
  const terminal = new Terminal(project, { columns: 30 });
  terminal.ralph();
  await terminal.shows(/\n {2}SAY These words are too\n {4}numerous for one line\n/);
  project.release("go");
  await terminal.shows(/exit=0/);
});

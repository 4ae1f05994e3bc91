import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { listProcesses } from "../../lib/system/process_table.ts";
import { scenario } from "../support/project.ts";
import { change, context, hang, reach, say, tick, tickBox, usageLimit, waitFor } from "../support/scripted_agent.ts";
import { hear } from "../support/steering.ts";
import { Terminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";

async function assertRestored(terminal: Terminal, exitCode: number) {
  await terminal.shows(new RegExp(`exit=${exitCode}`));
  assert.equal(terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}").trim(), "0 1 1");
  terminal.type("clear 2>/dev/null; echo $((6 * 7))");
  // The line is echoed, and Enter ends it: the terminal has left raw mode.
  await terminal.shows(/6 \* 7\)\)\n42/);
}

scenario("the dashboard follows a run that starts later, steers it and pauses it", async (project) => {
  project.task("true", "Parse 漢字 🎉", "Print");
  project.claude([context(30_000), say("hello"), hear, tick(), waitFor("go")]);
  const terminal = new Terminal(project, { columns: 80, rows: 24 });
  terminal.ralph("monitor");
  await terminal.shows(/NOT STARTED[^]*▶ Parse 漢字 🎉/);
  terminal.press("p");
  await terminal.shows(/No loop is running/);

  const loop = project.start();
  await terminal.shows(/RUNNING[^]*30k[^]*SAY +hello/);
  terminal.press("s");
  terminal.tmux("set-buffer", "quick\nplease");
  terminal.tmux("paste-buffer", "-p");
  terminal.type(" 漢");
  await terminal.shows(/▶ Print[^]*STEER +delivered: quick please 漢/);
  terminal.press("p");
  await terminal.shows(/Pausing after this iteration/);
  project.release("go");
  await terminal.shows(/PAUSED[^]*Paused on request/);
  assert.equal((await loop.finished).code, 0);
  terminal.press("q");
  await assertRestored(terminal, 0);
});

scenario("the dashboard shows parked boxes and questions, and answers and skips them", async (project) => {
  project.task("true", "Publish <!-- id: publish -->", "Sign <!-- id: sign -->", "Print");
  const blocked = (why: string) => [say(`<ralph>BLOCKED: ${why}</ralph>`)];
  project.claude(blocked("no token"), blocked("no key"), [waitFor("go"), change, tickBox("Print")], [
    change,
    tickBox("Publish"),
  ]);
  const loop = project.start();
  const terminal = new Terminal(project);
  terminal.ralph("monitor");
  await terminal.shows(/Questions[^]*publish.*no token[^]*sign.*no key/);
  terminal.press("a");
  terminal.type("it is in the vault");
  await terminal.shows(/ANSWERED +"Publish": it is in the vault/);
  terminal.press("x");
  await terminal.shows(/Skip.*sign█/);
  terminal.press("Enter");
  await terminal.shows(/Skipped "Sign"/);
  project.release("go");
  assert.equal((await loop.finished).code, 0);
  assert.match(project.prompt(4), /it is in the vault/);
});

scenario(
  "it fits a resized terminal, holds still while scrolled, and has no colour under NO_COLOR",
  async (project) => {
    const entries = (from: number) =>
      Array.from({ length: 99 }, (_, n) => `[12:00:00] 🟢 SAY line ${from + n}.\n`).join("");
    project.write({ ".ralph/activity.log": entries(1) });
    const terminal = new Terminal(project, { columns: 80, rows: 24, env: { NO_COLOR: "1" } });
    terminal.ralph("monitor");
    await terminal.shows(/line 99\./);
    assert.ok(!terminal.tmux("capture-pane", "-ep").includes("\x1b["));
    terminal.tmux("resize-window", "-x", "200", "-y", "50");
    await terminal.shows(/Boxes .*Activity[^]*line 99\.\n\n s steer.*\n$/);
    terminal.tmux("resize-window", "-x", "80", "-y", "24");
    terminal.press("Home");
    await terminal.shows(/line 1\.[^]*\n s steer.*\n$/);
    project.write({ ".ralph/activity.log": entries(1000), "RALPH_TASK.md": "- [ ] News\n" });
    assert.match(await terminal.shows(/▶ News/), /line 1\./);
    terminal.press("End");
    await terminal.shows(/line 1098\./);
    terminal.press("C-c");
    await assertRestored(terminal, 130);
  },
);

scenario("a signal to the dashboard restores the terminal, and the loop goes on", async (project) => {
  project.task("true", "One");
  project.claude([reach("working"), hang]);
  project.start();
  await project.reached("working");
  const terminal = new Terminal(project);
  terminal.ralph("monitor");
  await terminal.shows(/RUNNING/);
  const shell = Number(terminal.tmux("display", "-p", "#{pane_pid}"));
  process.kill(listProcesses().find(({ parent }) => parent === shell)!.pid, "SIGTERM");
  await assertRestored(terminal, 143);
  assert.equal((await project.status()).status, "running");
  await project.ralph(0, ["stop", "--now"]);
});

/** A terminal whose shell cannot find tmux. */
function withoutTmux(project) {
  const PATH = join(project.root, "bin-without-tmux");
  fs.cpSync(project.bin, PATH, { recursive: true });
  return new Terminal(project, { env: { PATH } });
}

scenario(
  "without tmux, one terminal has the dashboard, the limit question, the console and the summary",
  async (project) => {
    project.task("true", "One");
    project.claude([waitFor("limit"), usageLimit(1)], [say("back again"), waitFor("quit"), say("still here"), tick()]);
    const terminal = withoutTmux(project);
    terminal.ralph("--monitor");
    await terminal.shows(/RUNNING/);
    project.release("limit");
    await terminal.shows(/tmux was not found[^]*Type 1 or 2/);
    terminal.type("1");
    await terminal.shows(/RUNNING[^]*SAY +back again/);
    terminal.press("q");
    await until(() => !terminal.screen().includes("RUNNING"));
    project.release("quit");
    await terminal.shows(/SAY still here[^]*Done: 1 box/);
    await assertRestored(terminal, 0);
  },
);

scenario("without tmux, Ctrl-C interrupts the loop", async (project) => {
  project.task("true", "One");
  project.claude([say("working"), hang]);
  const terminal = withoutTmux(project);
  terminal.ralph("--monitor");
  await terminal.shows(/SAY +working/);
  terminal.press("C-c");
  await terminal.shows(/Interrupted/);
  await assertRestored(terminal, 130);
});

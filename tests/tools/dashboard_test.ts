import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { listProcesses } from "../../lib/system/process_table.ts";
import { scenario } from "../support/sandbox.ts";
import { context, hang, reach, say, tick, usageLimit, waitFor } from "../support/scripted_agent.ts";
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

scenario("the dashboard follows a run that starts later, steers it and pauses it", async (box) => {
  box.task("true", "Parse 漢字 🎉", "Print");
  box.claude([context(30_000), say("hello"), hear, tick(), waitFor("go")]);
  const terminal = new Terminal(box, { columns: 80, rows: 24 });
  terminal.ralph("monitor");
  await terminal.shows(/NOT STARTED[^]*▶ Parse 漢字 🎉/);
  terminal.press("p");
  await terminal.shows(/No loop is running/);

  const loop = box.start();
  await terminal.shows(/RUNNING[^]*30k[^]*SAY +hello/);
  terminal.press("s");
  terminal.tmux("set-buffer", "quick\nplease");
  terminal.tmux("paste-buffer", "-p");
  terminal.type(" 漢");
  await terminal.shows(/▶ Print[^]*STEER +delivered: quick please 漢/);
  terminal.press("p");
  await terminal.shows(/Pausing after this iteration/);
  box.release("go");
  await terminal.shows(/PAUSED[^]*Paused on request/);
  assert.equal((await loop.finished).code, 0);
  terminal.press("q");
  await assertRestored(terminal, 0);
});

scenario("it fits a resized terminal, holds still while scrolled, and has no colour under NO_COLOR", async (box) => {
  const entries = (from: number) =>
    Array.from({ length: 99 }, (_, n) => `[12:00:00] 🟢 SAY line ${from + n}.\n`).join("");
  box.write({ ".ralph/activity.log": entries(1) });
  const terminal = new Terminal(box, { columns: 80, rows: 24, env: { NO_COLOR: "1" } });
  terminal.ralph("monitor");
  await terminal.shows(/line 99\./);
  assert.ok(!terminal.tmux("capture-pane", "-ep").includes("\x1b["));
  terminal.tmux("resize-window", "-x", "200", "-y", "50");
  await terminal.shows(/Boxes .*Activity[^]*line 99\.\n\n s steer.*\n$/);
  terminal.tmux("resize-window", "-x", "80", "-y", "24");
  terminal.press("Home");
  await terminal.shows(/line 1\.[^]*\n s steer.*\n$/);
  box.write({ ".ralph/activity.log": entries(1000), "RALPH_TASK.md": "- [ ] News\n" });
  assert.match(await terminal.shows(/▶ News/), /line 1\./);
  terminal.press("End");
  await terminal.shows(/line 1098\./);
  terminal.press("C-c");
  await assertRestored(terminal, 130);
});

scenario("a signal to the dashboard restores the terminal, and the loop goes on", async (box) => {
  box.task("true", "One");
  box.claude([reach("working"), hang]);
  box.start();
  await box.reached("working");
  const terminal = new Terminal(box);
  terminal.ralph("monitor");
  await terminal.shows(/RUNNING/);
  const shell = Number(terminal.tmux("display", "-p", "#{pane_pid}"));
  process.kill(listProcesses().find(({ parent }) => parent === shell)!.pid, "SIGTERM");
  await assertRestored(terminal, 143);
  assert.equal((await box.status()).status, "running");
  await box.ralph(0, ["stop", "--now"]);
});

/** A terminal whose shell cannot find tmux. */
function withoutTmux(box) {
  const PATH = join(box.root, "bin-without-tmux");
  fs.cpSync(box.bin, PATH, { recursive: true });
  return new Terminal(box, { env: { PATH } });
}

scenario(
  "without tmux, one terminal has the dashboard, the limit question, the console and the summary",
  async (box) => {
    box.task("true", "One");
    box.claude([waitFor("limit"), usageLimit(1)], [say("back again"), waitFor("quit"), say("still here"), tick()]);
    const terminal = withoutTmux(box);
    terminal.ralph("--monitor");
    await terminal.shows(/RUNNING/);
    box.release("limit");
    await terminal.shows(/tmux was not found[^]*Type 1 or 2/);
    terminal.type("1");
    await terminal.shows(/RUNNING[^]*SAY +back again/);
    terminal.press("q");
    await until(() => !terminal.screen().includes("RUNNING"));
    box.release("quit");
    await terminal.shows(/SAY still here[^]*Done: 1 of 1/);
    await assertRestored(terminal, 0);
  },
);

scenario("without tmux, Ctrl-C interrupts the loop", async (box) => {
  box.task("true", "One");
  box.claude([say("working"), hang]);
  const terminal = withoutTmux(box);
  terminal.ralph("--monitor");
  await terminal.shows(/SAY +working/);
  terminal.press("C-c");
  await terminal.shows(/Interrupted/);
  await assertRestored(terminal, 130);
});

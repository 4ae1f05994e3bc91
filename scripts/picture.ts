// Makes docs/monitor.svg from the real screen of `ralph demo --monitor`. It needs tmux and a built binary:
//
//   scripts/build.sh && deno run -A scripts/picture.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, TestProject } from "../tests/support/project.ts";
import { Terminal } from "../tests/support/terminal.ts";
import { screenSvg } from "./screen_svg.ts";

const SIZE = { columns: 150, rows: 37 };
/** The stub has been caught, and the next agent is at work on it. */
const MOMENT = /SAY {4}The box was reopened.*\n.*WRITE {2}roman/;

const box = new TestProject();
try {
  const terminal = new Terminal(box, SIZE);
  terminal.ralph("demo", "--monitor");
  await terminal.shows(MOMENT);
  writeFileSync(
    join(ROOT, "docs/monitor.svg"),
    screenSvg(terminal.tmux("capture-pane", "-ep"), SIZE.columns, "ralph demo --monitor"),
  );
} finally {
  await box.close();
}

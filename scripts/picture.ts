// Makes docs/monitor.svg from the real screen of `ralph demo --monitor`. It needs tmux and a built binary:
//
//   scripts/build.sh && deno run -A scripts/picture.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, TestProject } from "../tests/support/project.ts";
import { Terminal } from "../tests/support/terminal.ts";
import { screenSvg } from "./screen_svg.ts";

const SIZE = { columns: 150, rows: 37 };
/** The last iteration is under way, and the false claim is still in sight. */
const MOMENT = /SAY {4}The check shows.*\n.*READ {3}roman/;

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

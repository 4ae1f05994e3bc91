// Makes the manual's two pictures from real screens. It needs what the slow tests need:
//
//   scripts/build.sh && deno run -A scripts/picture.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { which } from "../lib/system/which.ts";
import { ROOT, TestProject } from "../tests/support/project.ts";
import { setUpShop } from "../tests/support/shop_night.ts";
import { Terminal } from "../tests/support/terminal.ts";
import { screenSvg } from "./screen_svg.ts";

const SIZE = { columns: 150, rows: 37 };
/** The stub has been caught, and the next agent is at work on it. */
const MOMENT = /SAY {4}The box was reopened.*\n.*WRITE {2}roman/;

async function dashboard(project: TestProject): Promise<void> {
  const terminal = new Terminal(project, SIZE);
  terminal.ralph("demo", "--monitor");
  await terminal.shows(MOMENT);
  const screen = terminal.tmux("capture-pane", "-ep");
  writeFileSync(join(ROOT, "docs/monitor.svg"), screenSvg(screen, SIZE.columns, "ralph demo --monitor"));
}

/** The morning after a night of three jobs at once, down to the end of its timeline. */
async function report(project: TestProject): Promise<void> {
  setUpShop(project, 8);
  await project.ralph("needs_person", ["--parallel", "--max-parallel", "3"]);
  const { lastLine: path } = await project.ralph(0, ["report", "--html"]);
  const env = { HOME: project.home, PATH: "/usr/bin:/bin" };
  const browser = await chromium.launch({ executablePath: which("chromium"), env });
  project.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL(path).href);
  const { y = 0, height = 0 } = await page.locator(".night").boundingBox() ?? {};
  const clip = { x: 0, y: 0, width: 1000, height: y + height + 24 };
  await page.screenshot({ path: join(ROOT, "docs/report.png"), fullPage: true, clip });
}

for (const draw of [dashboard, report]) {
  const project = new TestProject();
  await draw(project).finally(() => project.close());
}

// Makes the manual's two pictures from real screens. It needs what the slow and real-agent tests need:
//
//   scripts/build.sh && deno run -A scripts/picture.ts
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { which } from "../lib/system/which.ts";
import { setUpGuide } from "../tests/real_agents/support/guide_story.ts";
import { ROOT, TestProject } from "../tests/support/project.ts";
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

/** The morning after the guide's night. */
async function report(project: TestProject): Promise<void> {
  await setUpGuide(project);
  await project.ralph(0, ["plan", "make slugs from titles"]);
  await project.ralph("needs_person");
  const { lastLine: path } = await project.ralph(0, ["report", "--html"]);
  const env = { HOME: project.home, PATH: "/usr/bin:/bin" };
  const browser = await chromium.launch({ executablePath: which("chromium"), env });
  project.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
  await page.goto(pathToFileURL(path).href);
  await page.screenshot({ path: join(ROOT, "docs/report.png"), fullPage: true });
}

for (const draw of [dashboard, report]) {
  const project = new TestProject();
  await draw(project).finally(() => project.close());
}

import assert from "node:assert/strict";
import process from "node:process";
import { which } from "../../../lib/system/which.ts";
import { COMMIT, tick } from "../agent.ts";
import type { Bench } from "../bench.ts";
import { ralphLoop } from "../loops.ts";
import { openBoxes, Project } from "../project.ts";
import { figure, ms, type Row, under } from "../rows.ts";

const ITERATIONS = 500;

export async function page(bench: Bench): Promise<Row[]> {
  const chromium = which("chromium") ?? assert.fail("This measure needs chromium on PATH.");
  const project = new Project(bench, { "RALPH_TASK.md": openBoxes(ITERATIONS) });
  project.agent('printf "export const line%s = f($start);\\n" {1..100} > "file$start.js"', tick(), COMMIT);
  await project.run(0, ralphLoop(project, ITERATIONS));
  const written = await project.run(0, [bench.ralph, "report", "--html", "../page.html"]);
  assert.equal(project.read("../page.html").match(/<details class="box">/g)?.length, ITERATIONS);
  project.write({ "../blank.html": "" });
  const flags = [
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    ...process.getuid?.() === 0 ? ["--no-sandbox"] : [],
  ];
  const open = async (name: string): Promise<number> =>
    (await project.run(0, [
      "env",
      "PATH=/usr/bin:/bin",
      chromium,
      ...flags,
      "--screenshot=../shot.png",
      project.path(name),
    ])).ms;
  await open("../blank.html");
  return [
    figure("The page of 500 iterations: writing it", written.ms, ms),
    under(
      "Opening it in Chromium, beyond a blank page",
      await open("../page.html") - await open("../blank.html"),
      ms,
      2000,
    ),
  ];
}

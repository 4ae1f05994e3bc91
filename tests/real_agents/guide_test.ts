import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { ROOT, scenario } from "../support/project.ts";
import { setUpGuide } from "./support/guide_story.ts";

/** Times, costs and commits differ from run to run. */
const steady = (text: string) => text.replace(/[\d.]+s, \$[\d.]+, [\da-f]{7}/g, "").trim();

const patternOf = (shown: string) =>
  new RegExp(steady(shown).split(/\n?…\n?/).map((part) => part.replace(/[^\w\s]/g, "\\$&")).join("[^]*") + "$");

scenario("every command of the guide prints what the guide shows", async (project) => {
  await setUpGuide(project);
  const guide = fs.readFileSync(join(ROOT, "docs/guide.md"), "utf8");
  const steps = [...guide.matchAll(/^```console\n([^]*?)^```/gm)].flatMap(([, block]) => block.split(/^\$ /m).slice(1));
  assert.equal(steps.length, guide.match(/^\$ /gm)!.length);
  for (const step of steps) {
    const [command, ...shown] = step.split("\n");
    const { code, output } = await project.spawn(["sh", "-c", command]).finished;
    // The night ends with a parked box.
    assert.equal(code, command.includes("--branch") ? 1 : 0, `${command}\n${output}`);
    assert.match(steady(output), patternOf(shown.join("\n")), `${command}\n${output}`);
  }
});

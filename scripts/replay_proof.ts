// Replays a project's commits as the boxes of one night, and holds ralph's labels against a survey made without it.
// Usage: deno run -A scripts/replay_proof.ts REPO --check COMMAND [OPTION…] [PATH…]
//
//   PATH            only commits that touch one of these are boxes; what the others change comes with the next box
//   --commits N     how many, back from --until (default 20, and HEAD)
//   --tool PROGRAM  puts a program on the PATH, which otherwise has little more than git, node and a shell
//   --ignored DIR   copies a folder such as node_modules into the project
//   --survey FILE   keeps the survey, for the next replay of the same commits
//   --ralph FILE    another binary than dist/ralph
import fs from "node:fs";
import { basename, join, resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { indent, lastLines } from "../lib/core/text/plain_text.ts";
import { UserError } from "../lib/core/user_error.ts";
import { readText, remove } from "../lib/system/files.ts";
import { Project } from "./bench/project.ts";
import { openBench } from "./bench/set_up.ts";
import { idOf, type Night, runNight } from "./replay/night.ts";
import { type Commit, survey } from "./replay/survey.ts";

const { values: options, positionals: [repo, ...paths] } = parseArgs({
  allowPositionals: true,
  options: {
    check: { type: "string" },
    commits: { type: "string", default: "20" },
    until: { type: "string", default: "HEAD" },
    tool: { type: "string", multiple: true, default: [] },
    ignored: { type: "string", multiple: true, default: [] },
    survey: { type: "string" },
    ralph: { type: "string", default: "dist/ralph" },
  },
});

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

function cloneOf(source: string): Project {
  const project = new Project(bench, {});
  const until = project.git("-C", resolve(source), "rev-parse", options.until).trim();
  project.git("fetch", "-q", resolve(source), until);
  for (const folder of options.ignored) {
    fs.cpSync(folder, project.path(basename(folder)), { recursive: true, verbatimSymlinks: true });
  }
  // An old commit may have no rule that ignores them.
  project.write({ ".git/info/exclude": options.ignored.map((folder) => `/${basename(folder)}\n`).join("") });
  return project;
}

function commitsOf(check: string): Commit[] {
  const kept = options.survey && readText(options.survey);
  if (kept) return JSON.parse(kept);
  const project = cloneOf(repo);
  const range = [`--max-count=${Number(options.commits) + 1}`, "--first-parent", "--reverse", "FETCH_HEAD"];
  const commits = survey(project, project.git("rev-list", ...range, "--", ...paths).trim().split("\n"), check);
  if (commits.length < 2) {
    throw new UserError(`\`${check}\` passes on fewer than two of these commits. Does it need a --tool?`);
  }
  if (options.survey) fs.writeFileSync(options.survey, JSON.stringify(commits));
  return commits;
}

function tell(commits: Commit[], { report, runs }: Night): void {
  const rows = commits.map((commit, at) => ({ ...commit, box: report.boxes[at], runs: runs.get(idOf(commit)) ?? [] }));
  for (const row of rows) {
    const { proof, evidence, remarks = [], untested = [] } = row.box;
    console.log(`${idOf(row)} ${row.isProvable ? "provable" : "-"} ${proof} (${evidence}) ${row.subject}`);
    if (row.isProvable && row.box.trial_output) console.log(indent(lastLines(row.box.trial_output, 12)));
    for (const { file, line, name } of untested) console.log(`  untested ${file}:${line} ${name}`);
    for (const remark of remarks) console.log(`  remark ${remark}`);
  }
  for (const text of report.weakened) console.log(`BLOCKS ${text}`);
  const proved = rows.filter(({ box }) => box.proof === "proved");
  console.log(JSON.stringify({
    ended: report.exit_reason,
    boxes: rows.length,
    provable: rows.filter(({ isProvable }) => isProvable).length,
    proved: proved.filter(({ isProvable }) => isProvable).length,
    provedWrongly: proved.filter(({ isProvable }) => !isProvable).length,
    blocks: report.weakened.length + rows.filter(({ box }) => !box.proof).length,
    checksForProved: Number(sum(proved.map(({ runs }) => sum(runs) / runs[0])).toFixed(1)),
  }));
}

if (!repo || !options.check) {
  console.error("Usage: deno run -A scripts/replay_proof.ts REPO --check COMMAND [OPTION…] [PATH…]");
  process.exit(2);
}
const bench = openBench(resolve(options.ralph), 1);
try {
  for (const tool of options.tool) fs.symlinkSync(resolve(tool), join(bench.env.PATH, basename(tool)));
  // The survey has a clone of its own, so that it leaves no build or result for the night to reuse.
  const commits = commitsOf(options.check);
  tell(commits.slice(1), runNight(cloneOf(repo), commits, options.check));
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
} finally {
  remove(bench.root);
}

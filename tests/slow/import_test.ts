import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { join } from "node:path";
import {
  docx,
  inAscii85,
  MB,
  paragraph,
  pdf,
  picture,
  scannedPage,
  tableRow,
  textPage,
  zip,
} from "../support/documents.ts";
import { isRunning, RALPH, scenario, type TestProject } from "../support/project.ts";
import { commit, hang, reach, replay, say, tick, waitFor } from "../support/scripted_agent.ts";

const writeProse = "echo 'Build a till.' > PROMPT.md; echo 'It adds up.' > specs/requirements.md";
const writePlan = "printf '%s\\n' '- [ ] Add up' '## Optional' '- [ ] Sing' > @fix_plan.md";
const convert = [writeProse, writePlan];

const entries = (project: TestProject) => fs.readdirSync(project.dir).sort();

scenario("ralph-import makes a project with no trace of its own run, which ralph then finishes", async (project) => {
  project.commit({ "Till (v2).md": "The till adds up." });
  const strays = "echo '- [ ] Other' > RALPH_TASK.md; echo CLAUDE_MODEL=other > .ralphrc";
  project.claude([...convert, strays, commit], [tick("@fix_plan.md"), commit]);
  fs.symlinkSync(RALPH, join(project.bin, "ralph-import"));
  const env = { RALPH_CHECK: "false", RALPH_BRANCH: "work", RALPH_PR: "1" };
  const made = await project.spawn([join(project.bin, "ralph-import"), "Till (v2).md", "--model", "big"], { env })
    .finished;

  assert.equal(made.code, 0, made.output);
  assert.match(made.stdout, /Planned 1 box\. Cost: \$0\.01\.[^]*Next: `cd Till-v2`, review PROMPT.md/);
  assert.match(project.prompt(1), /specs\/source\.md[^]*<document>\nThe till adds up\./);
  assert.match(project.args(1).join(" "), /--tools=Read,Glob,Grep,Write,Edit .*--model=big/);
  assert.equal(project.git("status", "--porcelain", "--ignored"), "?? Till-v2/");
  assert.equal(project.git("log", "--format=%s"), "by the user");
  assert.equal(project.git("-C", "Till-v2", "status", "--porcelain", "--ignored"), "");
  assert.deepEqual(
    fs.readdirSync(project.path("Till-v2")).sort(),
    [".git", "@AGENT.md", "@fix_plan.md", "PROMPT.md", "docs", "examples", "logs", "specs", "src"],
  );
  assert.equal(project.read("Till-v2/specs/requirements.md"), "It adds up.\n");

  const inProject = { cwd: "Till-v2" };
  assert.equal((await project.status(inProject)).status, "not_started");
  assert.match((await project.ralph(0, [], inProject)).lastLine, /^Done: 1 box/);
  assert.match(project.prompt(2), /^Build a till\./);
  const { loop_count, calls_made_this_hour } = await project.status(inProject);
  assert.deepEqual([loop_count, calls_made_this_hour], [1, 1]);
});

scenario("import reads docx, pdf and text in the usual encodings", async (project) => {
  const word = docx(paragraph("Café", "Heading1") + tableRow("Tea", "2 €") + picture);
  const documents = [
    ["a.docx", word, "html", /<h1>Café<\/h1>\n<table>.*Tea[^]*<td><p>2 €/, /1 picture was left out/],
    ["b.pdf", pdf([textPage("Caf\\351", "Tea"), scannedPage, textPage("End")]), "txt", /^Café\nTea\s+End/, /page 2/],
    ["screenshots.pdf", pdf([textPage("Tea")], { pictureBytes: 60 * MB }), "txt", /^Tea/, /^$/],
    ["misnamed.txt", pdf([inAscii85(textPage("Tea"))]), "txt", /^Tea/, /^$/],
    ["c.txt", Buffer.from("\ufeffCafé\r\nTea", "utf16le"), "txt", /^Café\nTea$/, /^$/],
    ["d.json", Buffer.from('{"name":"Café"}', "latin1"), "json", /"Café"/, /^$/],
  ] as const;
  project.claude(convert);
  for (const [index, [file, content, extension, text, warning]] of documents.entries()) {
    project.write({ [file]: content });
    assert.match((await project.ralph(0, ["import", file, `app${index}`])).stderr, warning);
    const source = project.read(`app${index}/specs/source.${extension}`);
    assert.match(source, text);
    assert.ok(project.prompt(index + 1).includes(source));
  }
});

scenario("a long document is left for any agent to read from its file", async (project) => {
  project.write({ "long.txt": "The till adds up.\n".repeat(10_000) });
  const agent = project.plainAgent([...convert, "wc -l < specs/source.txt > PROMPT.md"]);
  await project.ralph(0, ["import", "long.txt", ...agent]);
  assert.doesNotMatch(project.prompt(1), /adds up/);
  assert.equal(Number(project.read("long/PROMPT.md")), 10_000);
});

scenario("a document that cannot be used is refused before any agent starts", async (project) => {
  const refusals: Record<string, [string | Uint8Array, RegExp]> = {
    "empty.md": [" \n", /it is empty/],
    "photo.png": [Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1"), /not a docx, pdf or text file/],
    "scan.docx": [docx(picture), /no text.*OCR/],
    "cut.docx": [docx(paragraph("Tea")).subarray(0, 200), /damaged/],
    "sheet.xlsx": [zip({ "xl/workbook.xml": "<workbook/>" }), /not a Word document/],
    "locked.docx": [Buffer.from("d0cf11e0a1b11ae1", "hex"), /password/],
    "scan.pdf": [pdf([scannedPage]), /scan.*OCR/],
    "cut.pdf": [pdf([textPage("Tea")]).subarray(0, 100), /damaged/],
    "page.pdf": ["<html>Please log in</html>", /not a PDF/],
    "locked.pdf": [pdf([textPage("Tea")], { encrypted: true }), /password/],
  };
  project.claude(convert);
  for (const [file, [content, message]] of Object.entries(refusals)) {
    project.write({ [file]: content });
    const { stderr } = await project.ralph(1, ["import", file, "new/app"]);
    assert.match(stderr, new RegExp(`^ralph: Cannot import ${file}: .*${message.source}.*\n$`));
  }
  assert.match((await project.ralph(1, ["import", "missing.md"])).stderr, /no such file/);
  assert.match((await project.ralph(1, ["import", project.home])).stderr, /not a file/);
  assert.match((await project.ralph(2, ["import", "!.md"])).stderr, /Give a name/);
  assert.match((await project.ralph(1, ["import", "scan.pdf", "."])).stderr, /not empty/);
  assert.deepEqual(entries(project), Object.keys(refusals).sort());
  assert.equal(project.launches, 0);
});

scenario("an agent that falls short is told why, and gets one more attempt", async (project) => {
  project.write({ "till.md": "The till adds up." });
  project.claude([writeProse, "echo 'Add up' > @fix_plan.md"], [writePlan]);
  await project.ralph(0, ["import", "till.md"]);
  assert.match(project.prompt(2), /fell short: @fix_plan.md has no open box/);
});

const failures = {
  "only claims": [[say("<ralph>COMPLETE</ralph>")], [], 2, /PROMPT.md, @fix_plan.md and specs\/\S+ are not written/],
  "has no second iteration": [[writePlan], ["-n", "1"], 1, /PROMPT.md and specs\/requirements.md are not written/],
  "is not logged in": [[replay("not-logged-in", 1)], [], 1, /Not logged in/],
  "meets a usage limit": [[replay("limit-five-hour", 1)], ["--on-limit", "exit"], 1, /Usage limit[^]*--on-limit wait/],
  "finds nothing to build": [[say("<ralph>BLOCKED: it is a poem</ralph>")], [], 1, /it is a poem/],
  "hangs": [[...convert, hang], ["--timeout", "1s", "-n", "1"], 1, /not finished/],
} as const;

for (const [what, [script, flags, launches, message]] of Object.entries(failures)) {
  scenario(`no project is left when the agent ${what}`, async (project) => {
    project.write({ "till.md": "The till adds up." });
    project.claude([...script]);
    const { stderr } = await project.ralph(1, ["import", "till.md", ...flags]);
    assert.match(stderr, message);
    assert.match(stderr, /No project was made/);
    assert.deepEqual([entries(project), project.launches], [["till.md"], launches]);
  });
}

scenario("an import that is interrupted or killed leaves no project, and can be run again", async (project) => {
  project.write({ "till.md": "The till adds up." });
  project.claude([...convert, reach("first"), hang], [...convert, reach("second"), hang], convert);
  const first = project.start(["import", "till.md"]);
  const agent = await project.reached("first");
  first.kill("SIGINT");
  const { code, stderr } = await first.finished;
  assert.deepEqual([code, stderr], [130, "ralph: Interrupted: by Ctrl-C. No project was made.\n"]);
  assert.deepEqual([entries(project), isRunning(agent)], [["till.md"], false]);

  const second = project.start(["import", "till.md"]);
  await project.reached("second");
  second.kill("SIGKILL");
  await second.finished;
  assert.ok(!project.exists("till"));

  await project.ralph(0, ["import", "till.md"]);
  assert.deepEqual(entries(project), ["till", "till.md"]);
});

scenario("a folder that fills up during an import is left alone", async (project) => {
  project.write({ "till.md": "The till adds up." });
  project.claude([...convert, reach("written"), waitFor("go")]);
  const { finished } = project.start(["import", "till.md"]);
  await project.reached("written");
  project.write({ "till/PROMPT.md": "mine" });
  project.release("go");
  assert.match((await finished).stderr, /"till" is not empty/);
  assert.equal(project.read("till/PROMPT.md"), "mine");
});

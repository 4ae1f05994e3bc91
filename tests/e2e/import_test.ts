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
import { isRunning, RALPH, type Sandbox, scenario } from "../support/sandbox.ts";
import { commit, hang, reach, replay, say, tick, waitFor } from "../support/scripted_agent.ts";

const writeProse = "echo 'Build a till.' > PROMPT.md; echo 'It adds up.' > specs/requirements.md";
const writePlan = "printf '%s\\n' '- [ ] Add up' '## Optional' '- [ ] Sing' > @fix_plan.md";
const convert = [writeProse, writePlan];

const entries = (box: Sandbox) => fs.readdirSync(box.dir).sort();

scenario("ralph-import makes a project with no trace of its own run, which ralph then finishes", async (box) => {
  box.commit({ "Till (v2).md": "The till adds up." });
  const strays = "echo '- [ ] Other' > RALPH_TASK.md; echo CLAUDE_MODEL=other > .ralphrc";
  box.claude([...convert, strays, commit], [tick("@fix_plan.md"), commit]);
  fs.symlinkSync(RALPH, join(box.bin, "ralph-import"));
  const env = { RALPH_CHECK: "false", RALPH_BRANCH: "work", RALPH_PR: "1" };
  const made = await box.spawn([join(box.bin, "ralph-import"), "Till (v2).md", "--model", "big"], { env }).finished;

  assert.equal(made.code, 0, made.output);
  assert.match(made.stdout, /Planned 1 box\. Cost: \$0\.01\.[^]*Next: `cd Till-v2`, review PROMPT.md/);
  assert.match(box.prompt(1), /specs\/source\.md[^]*<document>\nThe till adds up\./);
  assert.match(box.args(1).join(" "), /--tools=Read,Glob,Grep,Write,Edit .*--model=big/);
  assert.equal(box.git("status", "--porcelain", "--ignored"), "?? Till-v2/");
  assert.equal(box.git("log", "--format=%s"), "by the user");
  assert.equal(box.git("-C", "Till-v2", "status", "--porcelain", "--ignored"), "");
  assert.deepEqual(
    fs.readdirSync(box.path("Till-v2")).sort(),
    [".git", "@AGENT.md", "@fix_plan.md", "PROMPT.md", "docs", "examples", "logs", "specs", "src"],
  );
  assert.equal(box.read("Till-v2/specs/requirements.md"), "It adds up.\n");

  const inProject = { cwd: "Till-v2" };
  assert.equal((await box.status(inProject)).status, "not_started");
  assert.match((await box.ralph(0, [], inProject)).lastLine, /^Done: 1 of 1 box ticked/);
  assert.match(box.prompt(2), /^Build a till\./);
  const { loop_count, calls_made_this_hour } = await box.status(inProject);
  assert.deepEqual([loop_count, calls_made_this_hour], [1, 1]);
});

scenario("import reads docx, pdf and text in the usual encodings", async (box) => {
  const word = docx(paragraph("Café", "Heading1") + tableRow("Tea", "2 €") + picture);
  const documents = [
    ["a.docx", word, "html", /<h1>Café<\/h1>\n<table>.*Tea[^]*<td><p>2 €/, /1 picture was left out/],
    ["b.pdf", pdf([textPage("Caf\\351", "Tea"), scannedPage, textPage("End")]), "txt", /^Café\nTea\s+End/, /page 2/],
    ["screenshots.pdf", pdf([textPage("Tea")], { pictureBytes: 60 * MB }), "txt", /^Tea/, /^$/],
    ["misnamed.txt", pdf([inAscii85(textPage("Tea"))]), "txt", /^Tea/, /^$/],
    ["c.txt", Buffer.from("\ufeffCafé\r\nTea", "utf16le"), "txt", /^Café\nTea$/, /^$/],
    ["d.json", Buffer.from('{"name":"Café"}', "latin1"), "json", /"Café"/, /^$/],
  ] as const;
  box.claude(convert);
  for (const [index, [file, content, extension, text, warning]] of documents.entries()) {
    box.write({ [file]: content });
    assert.match((await box.ralph(0, ["import", file, `app${index}`])).stderr, warning);
    const source = box.read(`app${index}/specs/source.${extension}`);
    assert.match(source, text);
    assert.ok(box.prompt(index + 1).includes(source));
  }
});

scenario("a long document is left for any agent to read from its file", async (box) => {
  box.write({ "long.txt": "The till adds up.\n".repeat(10_000) });
  const agent = box.plainAgent([...convert, "wc -l < specs/source.txt > PROMPT.md"]);
  await box.ralph(0, ["import", "long.txt", ...agent]);
  assert.doesNotMatch(box.prompt(1), /adds up/);
  assert.equal(Number(box.read("long/PROMPT.md")), 10_000);
});

scenario("a document that cannot be used is refused before any agent starts", async (box) => {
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
  box.claude(convert);
  for (const [file, [content, message]] of Object.entries(refusals)) {
    box.write({ [file]: content });
    const { stderr } = await box.ralph(1, ["import", file, "new/app"]);
    assert.match(stderr, new RegExp(`^ralph: Cannot import ${file}: .*${message.source}.*\n$`));
  }
  assert.match((await box.ralph(1, ["import", "missing.md"])).stderr, /no such file/);
  assert.match((await box.ralph(1, ["import", box.home])).stderr, /not a file/);
  assert.match((await box.ralph(2, ["import", "!.md"])).stderr, /Give a name/);
  assert.match((await box.ralph(1, ["import", "scan.pdf", "."])).stderr, /not empty/);
  assert.deepEqual(entries(box), Object.keys(refusals).sort());
  assert.equal(box.launches, 0);
});

scenario("an agent that falls short is told why, and gets one more attempt", async (box) => {
  box.write({ "till.md": "The till adds up." });
  box.claude([writeProse, "echo 'Add up' > @fix_plan.md"], [writePlan]);
  await box.ralph(0, ["import", "till.md"]);
  assert.match(box.prompt(2), /fell short: @fix_plan.md has no open box/);
});

const failures = {
  "only claims": [[say("<ralph>COMPLETE</ralph>")], [], 2, /PROMPT.md, @fix_plan.md and specs\/\S+ are not written/],
  "has no second iteration": [[writePlan], ["-n", "1"], 1, /PROMPT.md and specs\/requirements.md are not written/],
  "is not logged in": [[replay("not-logged-in", 1)], [], 1, /Not logged in/],
  "meets a usage limit": [[replay("limit-five-hour", 1)], [], 1, /Usage limit[^]*--on-limit wait/],
  "finds nothing to build": [[say("<ralph>BLOCKED: it is a poem</ralph>")], [], 1, /it is a poem/],
  "hangs": [[...convert, hang], ["--timeout", "1s", "-n", "1"], 1, /not finished/],
} as const;

for (const [what, [script, flags, launches, message]] of Object.entries(failures)) {
  scenario(`no project is left when the agent ${what}`, async (box) => {
    box.write({ "till.md": "The till adds up." });
    box.claude([...script]);
    const { stderr } = await box.ralph(1, ["import", "till.md", ...flags]);
    assert.match(stderr, message);
    assert.match(stderr, /No project was made/);
    assert.deepEqual([entries(box), box.launches], [["till.md"], launches]);
  });
}

scenario("an import that is interrupted or killed leaves no project, and can be run again", async (box) => {
  box.write({ "till.md": "The till adds up." });
  box.claude([...convert, reach("first"), hang], [...convert, reach("second"), hang], convert);
  const first = box.start(["import", "till.md"]);
  const agent = await box.reached("first");
  first.kill("SIGINT");
  const { code, stderr } = await first.finished;
  assert.deepEqual([code, stderr], [130, "ralph: Interrupted: by SIGINT. No project was made.\n"]);
  assert.deepEqual([entries(box), isRunning(agent)], [["till.md"], false]);

  const second = box.start(["import", "till.md"]);
  await box.reached("second");
  second.kill("SIGKILL");
  await second.finished;
  assert.ok(!box.exists("till"));

  await box.ralph(0, ["import", "till.md"]);
  assert.deepEqual(entries(box), ["till", "till.md"]);
});

scenario("a folder that fills up during an import is left alone", async (box) => {
  box.write({ "till.md": "The till adds up." });
  box.claude([...convert, reach("written"), waitFor("go")]);
  const { finished } = box.start(["import", "till.md"]);
  await box.reached("written");
  box.write({ "till/PROMPT.md": "mine" });
  box.release("go");
  assert.match((await finished).stderr, /"till" is not empty/);
  assert.equal(box.read("till/PROMPT.md"), "mine");
});

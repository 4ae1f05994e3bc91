import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { which } from "../../lib/system/which.ts";
import { blocked, boxAgent, finishWith, withIds } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { context, say } from "../support/scripted_agent.ts";

const HOSTILE =
  `</pre><script>document.title = 'ran'</script><img src="http://127.0.0.1:9/x" onerror="document.title = 'ran'">`;

scenario(
  "the page keeps text as text, fetches nothing, and works by keyboard, on a phone and in the dark",
  async (project) => {
    project.task("true", ...withIds("a", "big", "token"));
    project.write({
      [`${project.agentDir}/hostile`]: `${HOSTILE}\n`,
      [`${project.agentDir}/big`]: "line\n".repeat(5000),
    });
    boxAgent(project, {
      a: [finishWith(context(30_000), 'cp "$AGENT/hostile" "<b>.js"', say(HOSTILE))],
      big: [finishWith('cp "$AGENT/big" .', "printf '\\0' > blob")],
      token: [[blocked(HOSTILE)]],
    });
    await project.ralph("needs_person", ["loop", "--parallel"]);
    const path = (await project.ralph(0, ["report", "--html"])).lastLine;
    assert.equal(project.git("status", "--porcelain"), "");

    const env = { HOME: project.home, PATH: "/usr/bin:/bin" };
    const browser = await chromium.launch({ executablePath: which("chromium"), env });
    project.defer(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(path).href);

    await page.locator(".box > summary").first().focus();
    await page.keyboard.press("Enter");
    await page.locator('.bar.agent[title^="Build big"]').click();
    const [first, second] = await page.locator(".box[open]").allInnerTexts();
    assert.equal(first.split(HOSTILE).length, 3, "once as said, and once in the diff");
    assert.match(second, /Cut: 3,500 more lines[^]*binary/, "a bar opens its box");
    assert.equal(await page.title(), "1 box needs you · RALPH_TASK.md");
    assert.equal(await page.locator("script, img, .path b").count(), 0);
    assert.equal(requests.length, 1);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
    assert.ok(await page.locator(".slot").count() > 1);

    await page.locator(".needs .command").click();
    assert.equal(await page.evaluate("getSelection().toString()"), 'ralph answer token "..."');

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
  },
);

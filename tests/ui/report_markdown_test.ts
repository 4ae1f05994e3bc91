import assert from "node:assert/strict";
import { buildReport } from "../../lib/core/record/report.ts";
import { renderMarkdown } from "../../lib/ui/report/markdown.ts";

Deno.test("a pull request's body fits GitHub's limit, whatever the size of the task", () => {
  const long = "<word> ".repeat(300);
  const many = Array.from({ length: 5000 }, (_, index) => ({ id: `b${index}`, text: long }));
  const boxes = many.map(({ id }) => ({ id, description: long, status: "completed", remarks: [long], summary: long }));
  const body = renderMarkdown({ ...buildReport([], [], []), boxes, questions: many, weakened: many.map(() => long) });
  assert.ok(body.length < 65_536, `${body.length} characters`);
  assert.match(body, /### Needs you[^]*### Look at these[^]*- \[x\] [^]*and [\d,]+ more\n\n### In all/);
});

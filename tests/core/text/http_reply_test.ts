import assert from "node:assert/strict";
import { nextPage, parseReply, retryWait } from "../../../lib/core/text/http_reply.ts";

Deno.test("a reply is taken apart at its first blank line, and other output is all body", () => {
  const reply = parseReply('HTTP/2.0 200 OK\nLink: <p1>; rel="prev", <p3>; rel="next"\r\n\r\nRetry-After: 9\n\nmore');
  assert.equal(nextPage(reply), "p3");
  assert.equal(reply.body, "Retry-After: 9\n\nmore");
  assert.deepEqual(parseReply("{}"), { headers: {}, body: "{}" });
});

Deno.test("the wait before another try is the one that GitHub asks for", () => {
  const limit = "gh: API rate limit exceeded (HTTP 403)";
  const usedUp = (reset: number) => ({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${reset}` });
  const rows: [problem: string, headers: Record<string, string>, retries: number, wait: number | undefined][] = [
    [limit, { "retry-after": "7", ...usedUp(500) }, 0, 7000],
    [limit, usedUp(500), 0, 401_000],
    [limit, usedUp(50), 0, 1000],
    [limit, usedUp(1e9), 0, 3_660_000],
    [limit, { ...usedUp(500), "x-ratelimit-remaining": "12" }, 0, 60_000],
    ["gh: HTTP 429", {}, 2, 240_000],
    [limit, {}, 4, undefined],
    ["HTTP 502: Bad Gateway", {}, 0, 1000],
    ["gh: HTTP 503", {}, 3, 27_000],
    ["gh: HTTP 503", {}, 4, undefined],
    ["gh: Must have push access (HTTP 403)", usedUp(500), 0, undefined],
    ["gh: Not Found (HTTP 404)", {}, 0, undefined],
  ];
  for (const [problem, headers, retries, wait] of rows) {
    assert.equal(retryWait(problem, headers, retries, 100_000), wait, JSON.stringify([problem, headers, retries]));
  }
});

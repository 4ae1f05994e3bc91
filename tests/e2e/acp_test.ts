import assert from "node:assert/strict";
import { scenario, type TestProject } from "../support/project.ts";
import { emit } from "../support/scripted_agent.ts";

const answer = (result: object) =>
  `read -r line; id=$(printf %s "$line" | sed 's/.*"id":\\([0-9]*\\).*/\\1/'); ` +
  `printf '{"jsonrpc":"2.0","id":%s,"result":%s}\\n' "$id" '${JSON.stringify(result)}'`;

const piece = (messageId: string, text: string) =>
  emit({
    jsonrpc: "2.0",
    method: "session/update",
    params: { update: { sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text } } },
  });

/** Installs an agent that answers ralph's three requests, and returns the flags that choose it. */
function acpAgent(project: TestProject, protocolVersion: number, pieces: string[], usage?: object) {
  const steps = [
    answer({ protocolVersion }),
    answer({ sessionId: "s" }),
    ...pieces,
    answer({ stopReason: "end_turn", usage }),
  ];
  project.task(undefined, "One");
  project.program("agent", `#!/bin/sh\n${steps.join("\n")}\ncat > /dev/null\n`);
  return ["--agent", "acp:agent"];
}

scenario("a marker counts though another message follows it, and all of the tokens do", async (project) => {
  const pieces = [piece("a", "<ralph>BLOCKED: no"), piece("a", " token</ralph>"), piece("b", "Goodbye.")];
  const usage = { inputTokens: 1, outputTokens: 20, thoughtTokens: 300, cachedWriteTokens: 4000, totalTokens: 4321 };
  await project.ralph("needs_person", acpAgent(project, 1, pieces, usage));
  const { questions, tokens } = await project.report();
  assert.equal(questions[0].text, "no token");
  assert.equal(tokens, 4321);
});

scenario("an agent of another version of the protocol stops the run at once", async (project) => {
  const { lastLine } = await project.ralph("agent_error", acpAgent(project, 2, []));
  assert.match(lastLine, /speaks version 2 .* version 1/);
  assert.equal((await project.status()).calls_made_this_hour, 1);
});

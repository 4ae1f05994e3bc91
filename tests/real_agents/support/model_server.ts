import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, createDirector, type HttpError, type NativeCall, type Script, type Turn } from "./script.ts";
import type { Body, Wire } from "./wire.ts";

/** A request that took a turn of the script. */
export interface ModelRequest {
  /** Counts from 0, in the order in which conversations began. */
  conversation: number;
  model: string;
  /** What the model is told for the first time: the prompt, tool results, or a message from ralph. */
  input: string;
  body: Body;
}

export interface ModelServer {
  url: string;
  /** Grows as the agent works. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

const SESSION_HEADERS = [
  "x-claude-code-session-id",
  "x-claude-code-agent-id",
  "session-id",
  "x-session-affinity",
];

/** Codex does so for its newer models. */
const offersToolsInInput = ({ input }: Body) =>
  Array.isArray(input) && input.some(({ type }) => type === "additional_tools");

/** Serves `script` on 127.0.0.1, from this process. `native` turns a call into one of the agent's own tools. */
export async function startModelServer(
  wire: Wire,
  script: Script,
  native: (call: Call) => NativeCall,
): Promise<ModelServer> {
  const direct = createDirector(script);
  const requests: ModelRequest[] = [];
  let serial = 0;

  function takeTurn(request: IncomingMessage, body: Body, model: string): Turn {
    const messages = wire.messages(body);
    const firstAnswer = messages.findIndex(wire.isFromModel);
    const fresh = firstAnswer === -1;
    const prompt = textOf(fresh ? messages : messages.slice(0, firstAnswer));
    // Gemini CLI names no session, so its conversations are told apart by their prompts.
    const session = SESSION_HEADERS.map((name) => request.headers[name] ?? "").join("") ||
      prompt.replace(/<session_context>[^]*<\/session_context>/, "");
    const { conversation, turn } = direct({ session, prompt, fresh });
    const input = textOf(
      messages.slice(messages.findLastIndex(wire.isFromModel) + 1),
    );
    requests.push({ conversation, model, input, body });
    return turn;
  }

  async function answer(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const path = (request.url ?? "").split("?")[0];
    if (!wire.path.test(path)) {
      return refuse(response, {
        status: 404,
        message: `Nothing is served at ${path}.`,
      });
    }
    const body = await json(request) as Body;
    const model = String(body.model ?? /models\/(.*):/.exec(path)?.[1]);
    // A request that offers no tools is a side call, for a title or a summary, and takes no turn.
    const offersTools = (Array.isArray(body.tools) && body.tools.length > 0) || offersToolsInInput(body);
    const turn = offersTools ? takeTurn(request, body, model) : { text: "ok" };
    await turn.waitFor?.();
    if (turn.error) return refuse(response, turn.error);
    if (turn.badKey) return refuse(response, wire.badKey);
    if (turn.usageLimit) {
      return refuse(response, wire.usageLimit(turn.usageLimit));
    }
    const tools = (turn.tools ?? []).map(native);
    const reply = wire.encode(
      { inputTokens: 100, ...turn, tools, model, serial: ++serial },
      body,
      path,
    );
    const isStream = Array.isArray(reply);
    response.writeHead(200, {
      "content-type": isStream ? "text/event-stream" : "application/json",
      ...turn.headers,
    });
    await send(response, isStream ? reply : [JSON.stringify(reply)], turn);
  }

  function refuse(response: ServerResponse, error: HttpError): void {
    response.writeHead(error.status, {
      "content-type": "application/json",
      ...error.headers,
    });
    response.end(JSON.stringify(wire.errorBody(error)));
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error) => refuse(response, { status: 400, message: `Model server: ${error}` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

async function send(
  response: ServerResponse,
  parts: string[],
  { cut, lasts }: Turn,
): Promise<void> {
  const whole = parts.join("");
  if (cut) {
    return void response.write(
      whole.slice(0, whole.length / 2),
      () => response.destroy(),
    );
  }
  if (!lasts) return void response.end(whole);
  for (const part of parts) {
    response.write(part);
    await sleep(lasts / parts.length);
  }
  response.end();
}

/** All the text in some messages, whatever the provider's shape for them. */
function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(textOf).filter(Boolean).join("\n");
  if (typeof value !== "object" || value === null) return "";
  const { text, content, parts, output, functionResponse, response, error } = value as Body;
  return textOf([
    text,
    content,
    parts,
    output,
    functionResponse,
    response,
    error,
  ]);
}

import type { AnyMessage, PermissionOption, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import type { AgentEvent } from "../core/stream/agent_event.ts";
import { messageOf } from "../core/user_error.ts";
import { AcpUpdates } from "./acp_updates.ts";
import type { AgentRequest, Exit } from "./agent.ts";
import { asObject, asString, parseObject } from "./json.ts";
import { classify, failed, failedOnExit, type Login } from "./provider_error.ts";

const AUTH_REQUIRED = -32000;

/** An agent that does not know the client's version answers with its own, and leaves it to the client to hang up. */
const otherVersion = (theirs: number, ours: number): AgentEvent[] =>
  failed({
    kind: "fatal",
    lasting: true,
    message: `It speaks version ${theirs} of the Agent Client Protocol, and ralph speaks version ${ours}.`,
    fix: "Upgrade the older of the two, or choose another --agent.",
  });

/** One prompt in one new session. The protocol's own SDK does the talking. */
export class AcpSession {
  private readonly updates: AcpUpdates;
  private incoming!: ReadableStreamDefaultController<AnyMessage>;
  private readonly readable = new ReadableStream<AnyMessage>({
    start: (controller) => void (this.incoming = controller),
  });
  private sendCancel?: () => void;
  private isCancelled = false;
  private isOver = false;

  constructor(private readonly request: AgentRequest, private readonly login: Login, errorPrefix?: string) {
    this.updates = new AcpUpdates(request.model, errorPrefix);
  }

  hear(line: string): AgentEvent[] {
    const message = parseObject(line);
    if (!message?.jsonrpc) return line.trim() ? [{ type: "output", line }] : [];
    // What it reports is read in order, here, so that nothing is lost when the process ends at once.
    if (message.method === "session/update") return this.updates.read(asObject(asObject(message.params).update));
    if (!this.isOver) this.incoming.enqueue(message as unknown as AnyMessage);
    // Some agents say what a call is only when they ask for it.
    const call = asObject(asObject(message.params).toolCall);
    return call.toolCallId ? this.updates.read({ ...call, sessionUpdate: "tool_call_update" }) : [];
  }

  converse(tell: (events: AgentEvent[]) => void): void {
    this.prompt(tell).catch((error) => this.failure(error)).then((events) => {
      if (!this.isOver) tell([...this.updates.rest(), ...events]);
      this.isOver = true;
    });
  }

  cancel(): void {
    this.isCancelled = true;
    this.sendCancel?.();
  }

  finish(exit: Exit): AgentEvent[] {
    if (this.isOver) return [];
    this.isOver = true;
    const message = "It ended without an answer. Does that command speak the Agent Client Protocol?";
    const ending = exit.code === 0 ? failed({ kind: "other", message }) : failedOnExit(exit, this.request, this.login);
    return [...this.updates.rest(), ...ending];
  }

  private async prompt(tell: (events: AgentEvent[]) => void): Promise<AgentEvent[]> {
    const { client, methods, PROTOCOL_VERSION } = await import("@agentclientprotocol/sdk");
    const { readable, request: { cwd, prompt: text } } = this;
    const writable = new WritableStream<AnyMessage>({
      write: (message) => tell([{ type: "reply", input: `${JSON.stringify(message)}\n` }]),
    });
    return await client({ name: "ralph" })
      .onRequest(methods.client.session.requestPermission, ({ params }) => this.permission(params.options))
      .connectWith({ readable, writable }, async (agent) => {
        const { protocolVersion } = await agent.request(methods.agent.initialize, {
          protocolVersion: PROTOCOL_VERSION,
          clientCapabilities: {},
        });
        if (protocolVersion !== PROTOCOL_VERSION) return otherVersion(protocolVersion, PROTOCOL_VERSION);
        const { sessionId } = await agent.request(methods.agent.session.new, { cwd, mcpServers: [] });
        tell([{ type: "session", id: sessionId }]);
        if (this.isCancelled) return [{ type: "end" }];
        this.sendCancel = () => void agent.notify(methods.agent.session.cancel, { sessionId }).catch(() => {});
        const answer = await agent.request(methods.agent.session.prompt, {
          sessionId,
          prompt: [{ type: "text", text }],
        });
        return [...this.updates.total(asObject(answer)), ...this.ending(answer.stopReason)];
      });
  }

  /** Nobody is there to ask. "Always" would outlast the run, in the user's own settings. */
  private permission(options: PermissionOption[]): RequestPermissionResponse {
    const allow = options.find(({ kind }) => kind === "allow_once") ??
      options.find(({ kind }) => kind === "allow_always");
    return {
      outcome: allow && !this.isCancelled
        ? { outcome: "selected", optionId: allow.optionId }
        : { outcome: "cancelled" },
    };
  }

  private ending(reason: string): AgentEvent[] {
    const { error } = this.updates;
    if (error) return this.failure(new Error(error));
    if (reason === "max_tokens") return failed({ kind: "overflow", message: "The agent ran out of tokens." });
    return reason === "refusal" ? failed({ kind: "other", message: "The model refused to go on." }) : [{ type: "end" }];
  }

  private failure(error: unknown): AgentEvent[] {
    const { code, data } = asObject(error);
    const details = asString(data) || asString(asObject(data).details) || asString(asObject(data).message);
    const message = [messageOf(error), details].filter(Boolean).join(": ");
    const status = code === AUTH_REQUIRED ? 401 : typeof code === "number" && code >= 400 ? code : undefined;
    return failed(classify({ message, status }, this.request, this.login));
  }
}

import { type Answer, type Body, OUTPUT_TOKENS, pieces, serverSent, unixTimeIn, type Wire } from "./wire.ts";

export const anthropicMessages: Wire = {
  path: /\/v1\/messages$/,
  messages: (body) => body.messages as Body[],
  isFromModel: (message) => message.role === "assistant",
  encode: (answer, body) => body.stream ? stream(message(answer)) : message(answer),
  errorBody: ({ message, fields }) => ({
    type: "error",
    error: { type: "api_error", message, ...fields },
  }),
  badKey: {
    status: 401,
    message: "invalid x-api-key",
    fields: { type: "authentication_error" },
  },
  usageLimit: (seconds) => ({
    status: 429,
    message: "This request would exceed your account's rate limit. Please try again later.",
    fields: { type: "rate_limit_error" },
    headers: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": String(unixTimeIn(seconds)),
      "anthropic-ratelimit-unified-5h-status": "rejected",
      "anthropic-ratelimit-unified-5h-utilization": "1",
      "anthropic-ratelimit-unified-5h-reset": String(unixTimeIn(seconds)),
      "anthropic-ratelimit-unified-overage-status": "rejected",
      "anthropic-ratelimit-unified-overage-disabled-reason": "org_level_disabled",
    },
  }),
};

type Message = Body & { content: Body[]; usage: Body };

function message(
  { serial, model, thinking, text, tools, inputTokens }: Answer,
): Message {
  return {
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(thinking ? [{ type: "thinking", thinking, signature: "bW9jaw==" }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...tools.map(({ name, args = {} }, i) => ({
        type: "tool_use",
        id: `toolu_${serial}_${i}`,
        name,
        input: args,
      })),
    ],
    stop_reason: tools.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: inputTokens, output_tokens: OUTPUT_TOKENS },
  };
}

function stream(message: Message): string[] {
  const { content, stop_reason, usage } = message;
  // As in the real API, the opening event has the input count but no final output count.
  const opening = {
    ...message,
    content: [],
    stop_reason: null,
    usage: { ...usage, output_tokens: 1 },
  };
  return [
    { type: "message_start", message: opening },
    ...content.flatMap((block, index) => {
      const [shell, ...deltas] = split(block);
      return [
        { type: "content_block_start", index, content_block: shell },
        ...deltas.map((delta) => ({
          type: "content_block_delta",
          index,
          delta,
        })),
        { type: "content_block_stop", index },
      ];
    }),
    {
      type: "message_delta",
      delta: { stop_reason, stop_sequence: null },
      usage,
    },
    { type: "message_stop" },
  ].map(serverSent);
}

/** A content block as the stream carries it: an empty shell, then its deltas. */
function split(block: Body): Body[] {
  if (block.type === "text") {
    return [{ ...block, text: "" }, { type: "text_delta", text: block.text }];
  }
  if (block.type === "tool_use") {
    const deltas = pieces(JSON.stringify(block.input)).map((partial_json) => ({
      type: "input_json_delta",
      partial_json,
    }));
    return [{ ...block, input: {} }, ...deltas];
  }
  return [
    { ...block, thinking: "", signature: "" },
    { type: "thinking_delta", thinking: block.thinking },
    { type: "signature_delta", signature: block.signature },
  ];
}

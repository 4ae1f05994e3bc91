import { type Answer, type Body, OUTPUT_TOKENS, pieces, serverSent, unixTimeIn, type Wire } from "./wire.ts";

const errors: Pick<Wire, "errorBody" | "badKey" | "usageLimit"> = {
  errorBody: ({ message, fields }) => ({ error: { message, ...fields } }),
  badKey: {
    status: 401,
    message: "Incorrect API key provided: dummy.",
    fields: { type: "invalid_request_error", code: "invalid_api_key" },
  },
  usageLimit: (seconds) => ({
    status: 429,
    message: "The usage limit has been reached",
    fields: {
      type: "usage_limit_reached",
      plan_type: "plus",
      resets_at: unixTimeIn(seconds),
    },
    headers: { "retry-after": String(seconds) },
  }),
};

export const chatCompletions: Wire = {
  ...errors,
  path: /\/chat\/completions$/,
  messages: (body) => body.messages as Body[],
  isFromModel: (message) => message.role === "assistant",
  encode: chatChunks,
};

export const responses: Wire = {
  ...errors,
  path: /\/responses$/,
  messages: (body) => body.input as Body[],
  isFromModel: (item) => item.role === "assistant" || String(item.type).endsWith("_call"),
  encode: responseEvents,
};

function chatChunks(
  { serial, model, thinking, text, tools, inputTokens }: Answer,
): string[] {
  const head = {
    id: `chatcmpl-${serial}`,
    object: "chat.completion.chunk",
    created: 1,
    model,
  };
  const chunk = (delta: Body, finish_reason: string | null = null): string =>
    serverSent({ ...head, choices: [{ index: 0, delta, finish_reason }] });
  const tool_calls = tools.map(({ name, args = {} }, index) => ({
    index,
    id: `call_${serial}_${index}`,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const usage = {
    prompt_tokens: inputTokens,
    completion_tokens: OUTPUT_TOKENS,
    total_tokens: inputTokens + OUTPUT_TOKENS,
  };
  return [
    chunk({ role: "assistant" }),
    ...(thinking ? [chunk({ reasoning_content: thinking })] : []),
    ...(text ? [chunk({ content: text })] : []),
    ...(tools.length > 0 ? [chunk({ tool_calls }), chunk({}, "tool_calls")] : [chunk({}, "stop")]),
    serverSent({ ...head, choices: [], usage }),
    "data: [DONE]\n\n",
  ];
}

function responseEvents(answer: Answer): string[] {
  const { serial, model, inputTokens } = answer;
  const response = {
    id: `resp_${serial}`,
    object: "response",
    created_at: 1,
    model,
  };
  const output = outputItems(answer);
  const usage = {
    input_tokens: inputTokens,
    output_tokens: OUTPUT_TOKENS,
    total_tokens: inputTokens + OUTPUT_TOKENS,
  };
  return [
    { type: "response.created", response },
    ...output.flatMap((item, output_index) => [
      ...(item.type === "message"
        ? [
          {
            type: "response.output_item.added",
            output_index,
            item: { ...item, content: [] },
          },
          ...pieces(answer.text ?? "").map((delta) => ({
            type: "response.output_text.delta",
            output_index,
            delta,
          })),
        ]
        : []),
      { type: "response.output_item.done", output_index, item },
    ]),
    {
      type: "response.completed",
      response: { ...response, status: "completed", output, usage },
    },
  ].map(serverSent);
}

function outputItems({ serial, thinking, text, tools }: Answer): Body[] {
  const content = [{ type: "output_text", text, annotations: [] }];
  return [
    ...(thinking
      ? [{
        type: "reasoning",
        id: `rs_${serial}`,
        summary: [{ type: "summary_text", text: thinking }],
      }]
      : []),
    ...(text ? [{ type: "message", id: `msg_${serial}`, role: "assistant", content }] : []),
    ...tools.map(({ name, args = {}, input, namespace }, i) => ({
      namespace,
      id: `fc_${serial}_${i}`,
      call_id: `call_${serial}_${i}`,
      name,
      status: "completed",
      ...(input ? { type: "custom_tool_call", input } : { type: "function_call", arguments: JSON.stringify(args) }),
    })),
  ];
}

import { type Answer, type Body, OUTPUT_TOKENS, serverSent, type Wire } from "./wire.ts";

export const generateContent: Wire = {
  path: /:(streamG|g)enerateContent$/,
  messages: (body) => body.contents as Body[],
  isFromModel: (content) => content.role === "model",
  encode: (answer, _body, path) => path.includes(":stream") ? [serverSent(content(answer))] : content(answer),
  errorBody: ({ status, message, fields }) => ({
    error: { code: status, message, ...fields },
  }),
  badKey: {
    status: 400,
    message: "API key not valid. Please pass a valid API key.",
    fields: { status: "INVALID_ARGUMENT" },
  },
  usageLimit: (seconds) => ({
    status: 429,
    message: `You have exhausted your capacity on this model. Your quota will reset after ${seconds}s.`,
    fields: {
      status: "RESOURCE_EXHAUSTED",
      details: [
        {
          "@type": "type.googleapis.com/google.rpc.ErrorInfo",
          reason: "QUOTA_EXHAUSTED",
          domain: "cloudcode-pa.googleapis.com",
        },
        {
          "@type": "type.googleapis.com/google.rpc.RetryInfo",
          retryDelay: `${seconds}s`,
        },
      ],
    },
  }),
};

function content({ serial, thinking, text, tools, inputTokens }: Answer): Body {
  const parts = [
    ...(thinking ? [{ text: thinking, thought: true }] : []),
    ...(text ? [{ text }] : []),
    ...tools.map(({ name, args }) => ({ functionCall: { name, args } })),
  ];
  return {
    responseId: `resp_${serial}`,
    candidates: [{
      index: 0,
      content: { role: "model", parts },
      finishReason: "STOP",
    }],
    usageMetadata: {
      promptTokenCount: inputTokens,
      candidatesTokenCount: OUTPUT_TOKENS,
      totalTokenCount: inputTokens + OUTPUT_TOKENS,
    },
  };
}

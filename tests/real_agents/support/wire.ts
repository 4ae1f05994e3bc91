import type { HttpError, NativeCall, Turn } from "./script.ts";

export type Body = Record<string, unknown>;

export type Answer = Turn<NativeCall> & {
  serial: number;
  model: string;
  inputTokens: number;
  tools: NativeCall[];
};

export const OUTPUT_TOKENS = 10;

/** One provider's API. */
export interface Wire {
  /** Matches the path of a request for an answer. */
  path: RegExp;
  /** The conversation so far. */
  messages(body: Body): Body[];
  isFromModel(message: Body): boolean;
  /** A list of server-sent events, or a body of plain JSON. */
  encode(answer: Answer, body: Body, path: string): string[] | Body;
  errorBody(error: HttpError): Body;
  badKey: HttpError;
  usageLimit(seconds: number): HttpError;
}

export function serverSent(data: Body): string {
  return `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}

/** A text in the small parts in which a model streams it. */
export function pieces(text: string): string[] {
  return text.match(/[^]{1,100}/gu) ?? [];
}

export function unixTimeIn(seconds: number): number {
  return Math.ceil(Date.now() / 1000) + seconds;
}

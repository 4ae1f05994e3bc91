import { shorten } from "./plain_text.ts";

/** 45230 as "45,230". Intl would do the same, at many times the cost on the stream's hot path. */
export function formatCount(count: number): string {
  const whole = Math.round(count);
  return whole < 1000 ? `${whole}` : `${formatCount(Math.floor(whole / 1000))},${`${whole % 1000}`.padStart(3, "0")}`;
}

/** 45230 as "45k". */
export const formatThousands = (count: number): string => count < 1000 ? `${count}` : `${Math.round(count / 1000)}k`;

export function formatKilobytes(bytes: number): string {
  const tenths = bytes > 0 ? Math.max(1, Math.round(bytes / 102.4)) : 0;
  return `${Math.floor(tenths / 10)}.${tenths % 10}KB`;
}

/** Such as "12 MB" or "2.2 GB". */
export const formatSize = (bytes: number): string =>
  bytes < 2 ** 30 ? `${Math.ceil(bytes / 2 ** 20)} MB` : `${Number((bytes / 2 ** 30).toFixed(1))} GB`;

/** A cost that nobody reported is unknown, never zero. */
export function formatCost(usd: number | null | undefined, estimated = false): string {
  if (usd === null || usd === undefined) return "unknown";
  return `${estimated ? "~" : ""}$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** Local time as "12:34:56". */
export const formatClock = (at: number): string => new Date(at).toTimeString().slice(0, 8);

export const isoTime = (at: number): string => new Date(at).toISOString();

/** The first few items, and how many are left out. */
export function listSome(items: readonly string[], most = 5): string {
  const rest = items.length > most ? ` and ${formatCount(items.length - most)} more` : "";
  return items.slice(0, most).join(", ") + rest;
}

/** Like `listSome`, for whole sentences. */
export const tellSome = (sentences: readonly string[], most = 5): string =>
  sentences.slice(0, most).join(" ") +
  (sentences.length > most ? ` And ${formatCount(sentences.length - most)} more.` : "");

export const quoteSome = (items: readonly string[], most?: number): string =>
  listSome(items.map((item) => `"${item}"`), most);

/** The first line of a commit of ralph's own, as a hook for conventional commits would have it. */
export const commitSubject = (text: string, type = "chore"): string =>
  `${type}: ${
    shorten(text, 70 - type.length).replace(/^\p{Lu}+/u, (start) => start.toLowerCase()).replace(/\.+$/, "")
  }`;

/** As --fallback writes it. */
export const agentLabel = ({ agent, model }: { agent: string; model?: string | null }): string =>
  model ? `${agent}:${model}` : agent;

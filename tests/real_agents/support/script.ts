/** A tool call in words that suit every agent, or one of the agent's own tools by name. */
export type Call =
  | { shell: string }
  | { read: string }
  | { write: string; content: string }
  | NativeCall;

/** `input` is the text for a free-form tool, which only the Responses API has. */
export type NativeCall = {
  name: string;
  namespace?: string;
  args?: Record<string, unknown>;
  input?: string;
};

export interface HttpError {
  status: number;
  message: string;
  /** More fields for the body's `error` object. */
  fields?: Record<string, unknown>;
  headers?: Record<string, string>;
}

/** The model's answer to one request. */
export interface Turn<C = Call> {
  thinking?: string;
  text?: string;
  tools?: C[];
  /** The size of the context that the answer reports. 100 by default. */
  inputTokens?: number;
  /** Refuse the key, as this agent's provider would. */
  badKey?: boolean;
  /** Report a used-up allowance that returns in this many seconds. Claude Code needs `subscription` for it. */
  usageLimit?: number;
  error?: HttpError;
  /** Close the connection halfway through the answer. */
  cut?: boolean;
  /** Spread the answer over this many milliseconds. */
  lasts?: number;
  headers?: Record<string, string>;
  /** Hold the answer back until this resolves. */
  waitFor?: () => Promise<unknown>;
  /** Give this answer so many times in a row. */
  times?: number;
}

/** With `match`, it serves every conversation whose prompt contains that text. */
export interface Conversation {
  match?: string;
  turns: Turn[];
}

/**
 * The turns of every conversation, or one entry per conversation, of which the last repeats.
 * A resumed session goes on where it left off. After the last turn an error repeats; otherwise the model says EXHAUSTED.
 */
export type Script = Turn[] | { conversations: (Turn[] | Conversation)[] };

export const EXHAUSTED = "[the script has no more turns]";

/** What the director needs to know of a request. */
export interface Asked {
  /** Tells apart the conversations that are under way. */
  session: string;
  /** Everything that the model was told before its first answer. */
  prompt: string;
  /** The model has not answered yet. */
  fresh: boolean;
}

interface Progress {
  conversation: number;
  turns: Turn[];
  next: number;
  retrying: boolean;
}

function fails(turn: Turn | undefined): boolean {
  return Boolean(turn?.error || turn?.badKey || turn?.usageLimit || turn?.cut);
}

/** Returns a function that picks the turn for each request. */
export function createDirector(
  script: Script,
): (asked: Asked) => { conversation: number; turn: Turn } {
  const entries = (Array.isArray(script) ? [script] : script.conversations)
    .map((entry): Conversation => Array.isArray(entry) ? { turns: entry } : entry);
  const inOrder = entries.filter((entry) => !entry.match);
  const underWay = new Map<string, Progress>();
  let begun = 0;

  function begin(prompt: string): Progress {
    const entry = entries.find(({ match }) => match && prompt.includes(match)) ??
      (inOrder.length > 1 ? inOrder.shift() : inOrder[0]);
    const turns = (entry?.turns ?? []).flatMap((turn) => Array<Turn>(turn.times ?? 1).fill(turn));
    return { conversation: begun++, turns, next: 0, retrying: false };
  }

  return ({ session, prompt, fresh }) => {
    const known = underWay.get(session);
    const progress = known && (!fresh || known.retrying) ? known : begin(prompt);
    underWay.set(session, progress);
    const last = progress.turns.at(-1);
    const turn = progress.turns[progress.next++] ??
      (last && fails(last) ? last : { text: EXHAUSTED });
    progress.retrying = fails(turn);
    return { conversation: progress.conversation, turn };
  };
}

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });

/** As many whole sentences from the end of a text as fit. Of a last sentence that is too long, its last words. */
export function lastSentences(text: string, most: number): string {
  if (text.length <= most) return text;
  const end = text.slice(-most - 1);
  const [, second] = SENTENCES.segment(end);
  return second ? end.slice(second.index).trim() : `…${end.slice(2).replace(/^\S*\s/, "").toWellFormed()}`;
}

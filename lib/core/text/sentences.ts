/** As many whole sentences from the end of a text as fit. Of a last sentence that is too long, its last words. */
export function lastSentences(text: string, most: number): string {
  if (text.length <= most) return text;
  // It begins a little early, to see whether a sentence ends just there.
  const end = text.slice(-most - 2);
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" }).segment(end);
  const first = [...sentences].find(({ index }) => index > 0 && end.length - index <= most);
  return first ? end.slice(first.index).trim() : `…${end.slice(-most + 1).replace(/^\S*\s/, "").toWellFormed()}`;
}

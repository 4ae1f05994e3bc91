const SIGN_TITLE = /^sign:\s*(.+)$/i;
/** Fenced code is matched too, so that a comment in it is not taken for a heading. */
const CODE_OR_HEADING = /^[ \t]*(`{3,}|~{3,})[^]*?^[ \t]*\1|^(#{1,6})[ \t]+(.*)$/gm;

/** The Signs of a guardrails file, by name. Each runs to the next Sign, or the next heading that is not below its own. */
export function signsIn(text: string): Map<string, string> {
  const headings = [...text.matchAll(CODE_OR_HEADING)].filter(([, fence]) => !fence).map((match) => ({
    start: match.index,
    rank: match[2].length,
    name: SIGN_TITLE.exec(match[3].trim())?.[1].toLowerCase(),
  }));
  const signs = new Map<string, string>();
  for (const { start, rank, name } of headings) {
    if (!name) continue;
    const next = headings.find((other) => other.start > start && (other.name || other.rank <= rank));
    signs.set(name, text.slice(start, next?.start).trim());
  }
  return signs;
}

/** The Signs of `before` that `after` no longer has. Editing one is fine. */
export function removedSigns(before: string, after: string): string[] {
  const kept = signsIn(after);
  return [...signsIn(before)].filter(([name]) => !kept.has(name)).map(([, sign]) => sign);
}

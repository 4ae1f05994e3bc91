const SIGN_HEADING = /^#{1,6}\s*sign:\s*(.+?)\s*$/im;

/** The Signs of a guardrails file, by name. Each runs from its heading to the next heading. */
function readSigns(text: string): Map<string, string> {
  const signs = new Map<string, string>();
  for (const section of text.split(/^(?=#{1,6}\s)/m)) {
    const name = SIGN_HEADING.exec(section)?.[1];
    if (name) signs.set(name.toLowerCase(), section.trim());
  }
  return signs;
}

/** The Signs of `before` that `after` no longer has. Editing one is fine. */
export function removedSigns(before: string, after: string): string[] {
  const kept = readSigns(after);
  return [...readSigns(before)].filter(([name]) => !kept.has(name)).map(([, sign]) => sign);
}

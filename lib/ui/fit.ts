import stringWidth from "string-width";

const graphemes = new Intl.Segmenter();

/** Cuts text without colour codes to a number of terminal cells. CJK characters and emoji take two. */
export function truncate(text: string, cells: number): string {
  if (stringWidth(text) <= cells) return text;
  let kept = "";
  let used = 0;
  for (const { segment } of graphemes.segment(text)) {
    used += stringWidth(segment);
    if (used > cells - 1) break;
    kept += segment;
  }
  return cells > 0 ? `${kept}…` : "";
}

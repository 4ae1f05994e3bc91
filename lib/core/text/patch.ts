// git's patches. Only "\n" ends a line in them, so a pattern with the m flag, which also stops at "\r", would be wrong.

/** Each file's part of a patch. */
export const patchFiles = (patch: string): string[] => patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean);

type MaskLines = (lines: readonly string[]) => string[];

/** A secret may span lines, so the hunk is masked as the file was, and as it is. */
function maskHunk(lines: string[], maskLines: MaskLines): string[] {
  const masked = [...lines];
  for (const sign of ["-", "+"]) {
    const places = lines.flatMap((line, at) => line.startsWith(sign) || line.startsWith(" ") ? at : []);
    const side = maskLines(places.map((at) => lines[at].slice(1)));
    for (const [index, at] of places.entries()) {
      if (side[index] !== lines[at].slice(1)) masked[at] = lines[at][0] + side[index];
    }
  }
  return masked;
}

/** Masks the secrets in a patch, which stays a patch: each line keeps its sign, and each hunk its length. */
export function maskPatch(patch: string, maskLines: MaskLines): string {
  return patchFiles(patch).flatMap((file) => {
    const [header, ...hunks] = file.split(/\n(?=@@ )/);
    const maskedHunks = hunks.map((hunk) => {
      const [heading, ...lines] = hunk.split("\n");
      // After the numbers comes a line from further up in the file.
      const [numbers = ""] = /^@@[^@]*@@ ?/.exec(heading) ?? [];
      return [numbers + maskLines([heading.slice(numbers.length)])[0], ...maskHunk(lines, maskLines)].join("\n");
    });
    return [header, ...maskedHunks].join("\n");
  }).join("");
}

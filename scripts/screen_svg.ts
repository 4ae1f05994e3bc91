// Draws the output of `tmux capture-pane -e` as a terminal window.
import stringWidth from "string-width";

const CELL = { width: 8.4, height: 18 };
const MARGIN = { side: 16, top: 44, bottom: 12 };
const BACKGROUND = "#11151c";
const FOREGROUND = "#d5dae3";
/** Black to white, in the order of their escape codes. */
const PALETTE = ["#3b4252", "#f47067", "#6bd389", "#e8c264", "#6cb6ff", "#dcbdfb", "#56c8d8", FOREGROUND];
const FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

interface Pen {
  color: string;
  bold?: boolean;
  dim?: boolean;
  inverse?: boolean;
}

/** Left, top, width and height, as shares of a cell. */
type Shape = [number, number, number, number];

const UPRIGHT: Shape = [0.44, 0, 0.12, 1];
/** Fonts leave gaps between these characters, so they are drawn as rectangles. */
const SHAPES: Record<string, Shape[]> = {
  "─": [[0, 0.5, 1, 1 / CELL.height]],
  "━": [[0, 0.39, 1, 0.28]],
  "│": [UPRIGHT],
  "┃": [[0.35, 0.1, 0.3, 0.8]],
  "┤": [UPRIGHT, [0, 0.5, 0.5, 1 / CELL.height]],
  ...Object.fromEntries([..."▁▂▃▄▅▆▇█"].map((block, index) => [block, [[0, (7 - index) / 8, 1, (index + 1) / 8]]])),
};

// deno-lint-ignore no-control-regex -- colour codes are what this reads
const TOKEN = /\x1b\[([\d;]*)m|([─━▁-█])\2*|[│┃┤]| +|[^\x1b ─━▁-█│┃┤]+/g;

function restyled(pen: Pen, code: number): Pen {
  if (code >= 30 && code <= 37) return { ...pen, color: PALETTE[code - 30] };
  const changes: Record<number, Partial<Pen>> = {
    1: { bold: true },
    2: { dim: true },
    7: { inverse: true },
    39: { color: FOREGROUND },
  };
  return code === 0 ? { color: FOREGROUND } : { ...pen, ...changes[code] };
}

const round = (value: number): number => Math.round(value * 10) / 10;

function draw(text: string, column: number, row: number, { color, bold, dim, inverse }: Pen): string {
  const x = MARGIN.side + column * CELL.width;
  const y = MARGIN.top + row * CELL.height;
  const length = stringWidth(text) * CELL.width;
  const ink = `fill="${color}"${dim ? ' opacity=".62"' : ""}`;
  const rectangle = ([left, top, width, height]: Shape): string =>
    `<rect x="${round(x + left * length)}" y="${round(y + top * CELL.height)}" width="${round(width * length)}" ` +
    `height="${round(height * CELL.height)}" ${ink}${top + height === 1 ? ' shape-rendering="crispEdges"' : ""}/>`;
  if (SHAPES[text[0]]) return SHAPES[text[0]].map(rectangle).join("");
  const behind = inverse ? rectangle([0, 0, 1, 1]) : "";
  if (text.trim() === "") return behind;
  const style = (inverse ? `fill="${BACKGROUND}"` : ink) + (bold ? ' font-weight="bold"' : "");
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `${behind}<text x="${round(x)}" y="${y + 13.5}" textLength="${round(length)}" ${style}>${escaped}</text>`;
}

export function screenSvg(screen: string, columns: number, title: string): string {
  let pen: Pen = { color: FOREGROUND };
  const rows = screen.replace(/\n$/, "").split("\n").map((line, row) => {
    let column = 0;
    let drawn = "";
    for (const [token, codes] of line.matchAll(TOKEN)) {
      if (codes === undefined) drawn += draw(token, column, row, pen);
      else pen = codes.split(";").map(Number).reduce(restyled, pen);
      column += stringWidth(token);
    }
    return drawn;
  });
  const width = round(2 * MARGIN.side + columns * CELL.width);
  const height = MARGIN.top + rows.length * CELL.height + MARGIN.bottom;
  const buttons = [1, 3, 2].map((color, index) =>
    `<circle cx="${22 + 20 * index}" cy="20" r="6" fill="${PALETTE[color]}"/>`
  );
  return `<!-- deno-fmt-ignore-file -->
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="14">
<title>${title}</title>
<rect width="${width}" height="${height}" rx="10" fill="${BACKGROUND}"/>${buttons.join("")}
<text x="${width / 2}" y="25" text-anchor="middle" fill="${FOREGROUND}" opacity=".62">${title}</text>
${rows.join("\n")}
</svg>
`;
}

import { posix } from "node:path";
import { common, createLowlight } from "lowlight";

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ["vue", "svelte"], ruby: ["gemfile", "rakefile"], bash: ["bats"] });

/** Some grammars take seconds over a minified line. */
const LONGEST_LINE = 1000;

/** The style sheet's few colours, by the library's many scopes. */
const COLOURS = new Map(
  Object.entries({
    k: "keyword doctag template-tag selector-tag name",
    s: "string regexp link code",
    n: "number literal symbol bullet attr attribute meta variable selector-class selector-id",
    c: "comment quote",
    f: "title section",
    t: "type built_in",
    "": "subst",
  }).flatMap(([colour, scopes]) => scopes.split(" ").map((scope) => [`hljs-${scope}`, colour])),
);

/** A piece of a line. `colour` is a class of the style sheet, or empty. */
export interface Token {
  text: string;
  colour: string;
}

type SyntaxNode = ReturnType<typeof lowlight.highlight>["children"][number];

function tokensOf(node: SyntaxNode, outer: string): Token[] {
  if (node.type === "text") return [{ text: node.value, colour: outer }];
  if (node.type !== "element") return [];
  const [scope] = [node.properties.className].flat();
  return node.children.flatMap((child) => tokensOf(child, COLOURS.get(String(scope)) ?? outer));
}

/** The tokens of each line. The lines are read together, since a string or a comment may span them. */
export function highlight(path: string, lines: string[]): Token[][] {
  const language = (posix.extname(path).slice(1) || posix.basename(path)).toLowerCase();
  // The library looks a name up in a plain object, which has a "constructor" too.
  const isKnown = !(language in {}) && lowlight.registered(language);
  if (!isKnown || lines.some(({ length }) => length > LONGEST_LINE)) return lines.map((text) => [{ text, colour: "" }]);
  const highlighted: Token[][] = [[]];
  const { children } = lowlight.highlight(language, lines.join("\n"));
  for (const { text, colour } of children.flatMap((node) => tokensOf(node, ""))) {
    for (const [at, piece] of text.split("\n").entries()) {
      if (at > 0) highlighted.push([]);
      if (piece) highlighted[highlighted.length - 1].push({ text: piece, colour });
    }
  }
  return highlighted;
}

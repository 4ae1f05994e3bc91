// The tests that a file declares, and the markers that keep them from running.
import type { Node } from "web-tree-sitter";
import { attributesOf, calleeOf, childrenOf, contains, fieldText, type Range, rangeOf } from "./nodes.ts";
import { type Language, readSource } from "./parser.ts";

export interface Named extends Range {
  name: string;
}

export interface Skip {
  phrase: string;
  /** The tests that it bears on, by their place in the file's list. */
  covers: number[];
  /** It has no condition, and is no `only`. */
  isAbsolute: boolean;
}

export interface TestCases {
  tests: Named[];
  skips: Skip[];
  /** A test's name is not written out, as in a table of cases. */
  hasComputedTest: boolean;
  hasCode: boolean;
}

/** A `declared` marker is part of a test's or a suite's declaration. A `called` one runs, perhaps on a condition. */
interface Marker extends Range {
  text: string;
  kind: "declared" | "called" | "file";
}

/** `suites` are all else that a marker can belong to. */
class Found {
  readonly tests: Named[] = [];
  readonly suites: Named[] = [];
  readonly markers: Marker[] = [];
  hasComputedTest = false;

  mark(node: Node, kind: Marker["kind"], text: string): void {
    this.markers.push({ ...rangeOf(node), text, kind });
  }
}

const named = (node: Node, name: string): Named => ({ ...rangeOf(node), name });

const isString = (node?: Node | null): boolean => /^(?:template_)?string$/.test(node?.type ?? "");

const contentOf = (string: Node): string => string.text.slice(1, -1).trim();

function javascriptCallee(call: Node): string[] {
  const names = calleeOf(call);
  if (/^require\(["']node:test["']\)/.test(fieldText(call, "function"))) return ["test", ...names.slice(1)];
  return names;
}

function readJavascript(root: Node, found: Found): void {
  for (const call of root.descendantsOfType("call_expression")) {
    const names = javascriptCallee(call);
    const [base, ...modifiers] = names[0] === "Deno" ? names.slice(1) : names;
    if (!/^(?:[xf]?(?:it|test|specify|describe|suite|context)|this|t|ctx)$/.test(base)) continue;
    // In `test.each(rows)("name")` the inner call only makes the function.
    if (call.parent?.childForFieldName("function")?.id === call.id) continue;
    const args = childrenOf(call.childForFieldName("arguments"));
    const options = args.filter(({ type }) => type === "object").flatMap(childrenOf);
    const nameOption = options.find((option) => fieldText(option, "key") === "name")?.childForFieldName("value");
    const name = [args[0], nameOption].find(isString);
    const callee = names.join(".");
    if (!name || /^(?:this|t|ctx)$/.test(base)) {
      if (/^(?:this|t|ctx|context|test)\.(?:skip|fixme)$/.test(callee)) found.mark(call, "called", callee);
      else if (/^(?:Deno\.)?(?:it|test)(?:$|\.each)/.test(callee)) found.hasComputedTest = true;
      continue;
    }
    if (modifiers.includes("step")) continue;
    const isSuite = /describe|suite|context/.test(base) || modifiers.includes("describe");
    (isSuite ? found.suites : found.tests).push(named(call, contentOf(name)));
    const marker = /^(?:x\w+|fit|fdescribe)\b|^.*?\.(?:skip|only|ignore|fixme|failing|fails|skipIf)\b/.exec(callee);
    if (marker) found.mark(call, "declared", marker[0]);
    for (const option of options) {
      const key = fieldText(option, "key");
      const isSet = /^(?:skip|only|ignore|todo)$/.test(key) && fieldText(option, "value") !== "false";
      if (isSet) found.mark(option, "called", key);
    }
  }
}

function readPython(root: Node, found: Found): void {
  for (const node of root.descendantsOfType(["function_definition", "class_definition"])) {
    const name = fieldText(node, "name");
    const whole = node.parent?.type === "decorated_definition" ? node.parent : node;
    const decorators = childrenOf(whole).filter(({ type }) => type === "decorator");
    const isFixture = decorators.some((one) => calleeOf(one.firstNamedChild).at(-1) === "fixture");
    const isTest = node.type === "function_definition" && name.startsWith("test") && !isFixture;
    // A skip in `setUp` belongs to the class.
    if (!/^set[uU]p/.test(name)) (isTest ? found.tests : found.suites).push(named(whole, name));
    for (const decorator of decorators) {
      const callee = calleeOf(decorator.firstNamedChild).join(".");
      const isMarker = /(?:^|\.)(?:skip|skip[iI]f|skipUnless|xfail|expectedFailure)$/.test(callee);
      if (isMarker) found.mark(decorator, "declared", `@${callee}`);
    }
  }
  for (const node of root.descendantsOfType(["assignment", "keyword_argument"])) {
    const target = node.firstNamedChild?.text;
    if (target !== "pytestmark" && target !== "marks") continue;
    const marks = node.descendantsOfType("attribute").filter(({ text }) => /\.mark\.(?:skip|skipif|xfail)$/.test(text));
    for (const mark of marks) found.mark(mark, target === "marks" ? "declared" : "file", mark.text);
  }
  for (const call of root.descendantsOfType("call")) {
    const callee = fieldText(call, "function");
    if (!/^(?:pytest\.(?:skip|xfail)|self\.skipTest|(?:unittest\.)?SkipTest)$/.test(callee)) continue;
    const text = callee.endsWith("SkipTest") ? `raise ${callee}` : callee;
    found.mark(call, call.startPosition.column === 0 ? "file" : "called", text);
  }
}

function readGo(root: Node, found: Found): void {
  for (const node of root.namedChildren) {
    const name = fieldText(node, "name");
    if (/^(?:Test|Fuzz|Example)/.test(name)) found.tests.push(named(node, name));
    if (node.type === "comment" && node.text.startsWith("//go:build ignore")) {
      found.mark(node, "file", "//go:build ignore");
    }
  }
  for (const call of root.descendantsOfType("call_expression")) {
    const marker = /(?:^(?:t|tt|tb|b|f)|\bT\(\))\.Skip(?:f|Now)?$/.exec(fieldText(call, "function"));
    if (marker) found.mark(call, "called", marker[0]);
  }
}

export const isRustTestAttribute = (attribute: Node): boolean =>
  /^#\[(?:\w+::)?(?:test|rstest|test_case)\b/.test(attribute.text);

function readRust(root: Node, found: Found): void {
  for (const node of root.descendantsOfType("function_item")) {
    const attributes = attributesOf(node);
    if (!attributes.some(isRustTestAttribute)) continue;
    found.tests.push({ name: fieldText(node, "name"), start: attributes[0].startIndex, end: node.endIndex });
    for (const attribute of attributes) {
      const marker = /^#\[(?:cfg_attr\(.*?,\s*)?ignore\b[)\]]{0,2}/s.exec(attribute.text);
      if (marker) found.mark(attribute, "declared", marker[0]);
    }
  }
}

function readJava(root: Node, found: Found): void {
  for (const node of root.descendantsOfType(["method_declaration", "class_declaration"])) {
    const name = fieldText(node, "name");
    const annotations = childrenOf(childrenOf(node).find(({ type }) => type === "modifiers") ?? null);
    const isAnnotated = annotations.some((one) => /^(?:Parameterized|Repeated)?Test$/.test(fieldText(one, "name")));
    if (node.type === "class_declaration") found.suites.push(named(node, name));
    else if (isAnnotated || (name.startsWith("test") && fieldText(node, "type") === "void")) {
      found.tests.push(named(node, name));
    }
    for (const annotation of annotations) {
      const marker = /^@(?:\w+\.)*(?:Disabled\w*|Ignore)\b|(?<=^@Test\(.*)enabled\s*=\s*false/s.exec(annotation.text);
      if (marker) found.mark(annotation, "declared", marker[0]);
    }
  }
  for (const call of root.descendantsOfType("method_invocation")) {
    const marker = fieldText(call, "name") + fieldText(call, "arguments");
    if (/^assume(?:True\(false\)|False\(true\))$/.test(marker)) found.mark(call, "called", marker);
  }
}

function readRuby(root: Node, found: Found): void {
  for (const node of root.descendantsOfType(["method", "call", "identifier"])) {
    const word = node.type === "identifier" ? node.text : fieldText(node, "method");
    const args = childrenOf(node.childForFieldName("arguments"));
    const isTest = /^[xf]?(?:it|specify|scenario|test)$/.test(word) && isString(args[0]);
    const isSuite = /^[xf]?(?:describe|context|feature)$/.test(word) && args.length > 0;
    if (node.type === "method" && fieldText(node, "name").startsWith("test_")) {
      found.tests.push(named(node, fieldText(node, "name")));
    } else if (isTest || isSuite) {
      (isTest ? found.tests : found.suites).push(named(node, isString(args[0]) ? contentOf(args[0]) : args[0].text));
      if (/^[xf](?!eature)/.test(word)) found.mark(node, "declared", word);
      for (const arg of args.slice(1)) {
        const option = /^:(?:skip|focus|pending)$|^(?:skip|focus|pending)(?=:(?! false))/.exec(arg.text);
        if (option) found.mark(arg, "called", option[0]);
      }
    } else if (/^(?:skip|pending|omit)$/.test(word) && !node.childForFieldName("receiver")) {
      const isStatement = /^(?:body_statement|block_body|then|\w+_modifier)$/.test(node.parent?.type ?? "");
      if (isStatement) found.mark(node, "called", word);
    }
  }
}

/** A shell test is a whole script, and declares nothing. */
const READERS: Partial<Record<Language, (root: Node, found: Found) => void>> = {
  javascript: readJavascript,
  python: readPython,
  go: readGo,
  rust: readRust,
  java: readJava,
  ruby: readRuby,
};

const FOCUS = /only|focus|\bf(?:it|describe|specify|scenario|context)\b/;
const CONDITIONAL = /if|unless|cfg_attr|Disabled\w/i;

function skipOf(marker: Marker, { tests, suites }: Found, text: string): Skip {
  const around = marker.kind === "file" ? [] : [...tests, ...suites].filter((one) => contains(one, marker));
  const owner = around.sort((a, b) => a.start - b.start).at(-1);
  const isFocus = FOCUS.test(marker.text);
  // Any other marker without an owner is in a helper, whose callers are not known.
  const isForAll = isFocus || marker.kind === "file" || (!owner && text[marker.start - 1] === "\n");
  return {
    phrase: `${owner ? `"${owner.name}"` : "the file"} is now marked ${marker.text}`,
    covers: tests.flatMap((test, at) => isForAll || (owner && contains(owner, test)) ? at : []),
    isAbsolute: marker.kind !== "called" && !isFocus && !CONDITIONAL.test(marker.text),
  };
}

/** Returns undefined for a language that ralph cannot parse. */
export function testCasesIn(path: string, text: string): TestCases | undefined {
  return readSource(path, text, (root, language) => {
    const found = new Found();
    READERS[language]?.(root, found);
    const { tests, markers, hasComputedTest } = found;
    const skips = markers.map((marker) => skipOf(marker, found, text));
    return { tests, skips, hasComputedTest, hasCode: childrenOf(root).length > 0 };
  });
}

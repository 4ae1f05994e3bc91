import { attributesOf, childrenOf, type Range, replaceRanges } from "./nodes.ts";
import { readTree } from "./parser.ts";
import { isRustTestAttribute } from "./test_cases.ts";

/** The items of a Rust source that exist only for its tests. */
function testItems(text: string): Range[] {
  return readTree("rust", text, (root) =>
    childrenOf(root).flatMap((item) => {
      const attributes = item.type === "attribute_item" ? [] : attributesOf(item);
      const isForTests = attributes.some((one) =>
        isRustTestAttribute(one) || /^#\[cfg\((?:all\()?test\b/.test(one.text)
      );
      return isForTests ? { start: attributes[0].startIndex, end: item.endIndex } : [];
    }));
}

/** A Rust source's two halves. The code keeps its line numbers, and with the tests after it is a whole source again. */
export function splitInlineTests(text: string): { code: string; tests: string } {
  const items = text.includes("test") ? testItems(text) : [];
  const textOf = ({ start, end }: Range): string => text.slice(start, end);
  return {
    code: replaceRanges(text, items.map((item) => ({ ...item, text: textOf(item).replace(/[^\n]/g, "") }))),
    tests: items.map((item) => `\n${textOf(item)}\n`).join(""),
  };
}

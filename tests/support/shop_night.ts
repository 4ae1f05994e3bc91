// A night on a small JavaScript project, with a scripted agent. It has one of most things that a report can tell of.
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { blocked, boxAgent, finishWith } from "./night.ts";
import type { TestProject } from "./project.ts";
import { context, result, say } from "./scripted_agent.ts";

const write = (path: string, text: string) => `printf '%s' ${shellQuote(text)} > ${path}`;

const test = (name: string, module: string, title: string, body: string) =>
  write(
    `test/${name}.test.js`,
    `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${module}.js";

test("${title}", () => {
  ${body}
});
`,
  );

const CART = `/** The sum of a cart's lines, in cents. */
export function total(lines) {
  let sum = 0;
  for (const { price, quantity } of lines) sum += price;
  return sum;
}
`;

const COUPONS = `const COUPONS = new Map([["SPRING", { percent: 10, until: "2099-05-31" }]]);

/** The price after a coupon, in cents. An unknown code changes nothing. */
export function applyCoupon(cents, code) {
  const coupon = COUPONS.get(code.toUpperCase());
  return coupon ? Math.round(cents * (1 - coupon.percent / 100)) : cents;
}

export function isExpired(code, today = new Date()) {
  const { until } = COUPONS.get(code);
  return new Date(until) < today;
}
`;

const TAX = `const RATES = { DE: 0.19, FR: 0.2 };

export function withTax(cents, country) {
  return Math.round(cents * (1 + (RATES[country] ?? 0)));
}
`;

const SHIPPING = `export function shipping(cents) {
  return cents >= 5000 ? 0 : 490;
}
`;

const PRICE = `export function formatPrice(cents) {
  return \`€\${(cents / 100).toFixed(2)}\`;
}
`;

const PLAN = `---
task: Get the checkout ready for launch
test_command: node --test
---
- [ ] \`total()\` counts each line's quantity <!-- id: total -->
- [ ] Coupons take a percentage off, until they expire <!-- id: coupons -->
- [ ] Add VAT by the buyer's country <!-- id: tax -->
- [ ] Shipping is free from €50 <!-- id: shipping -->
- [ ] Show prices in euros <!-- id: price -->
- [ ] Take card payments <!-- id: cards -->
- [ ] Describe the checkout in the README <!-- id: readme -->
`;

/** `pace` is how many seconds a short box takes its agent. */
export function setUpShop(project: TestProject, pace = 0) {
  project.link("node");
  project.commit({
    "RALPH_TASK.md": PLAN,
    "package.json": '{ "type": "module" }\n',
    "README.md": "# Shop\n",
    "src/cart.js": CART,
    "test/empty.test.js":
      'import assert from "node:assert/strict";\nimport { total } from "../src/cart.js";\n\nassert.equal(total([]), 0);\n',
  });
  const launch = (size: number, words: string, ...steps: string[]) => [
    `sleep ${pace * size}`,
    context(14_000 * size),
    ...finishWith(...steps, say(words)),
    result(0.21 * size),
  ];
  const totalTest = test(
    "total",
    "cart",
    "quantities count",
    "assert.equal(total([{ price: 250, quantity: 2 }]), 500);",
  );
  const couponTest = test(
    "applyCoupon",
    "coupons",
    "SPRING takes 10% off",
    'assert.equal(applyCoupon(1000, "spring"), 900);',
  );
  const taxTest = test("withTax", "tax", "Germany has 19%", 'assert.equal(withTax(1000, "DE"), 1190);');
  const shippingTest = test(
    "shipping",
    "shipping",
    "free from 50",
    "assert.deepEqual([4999, 5000].map(shipping), [490, 0]);",
  );
  const priceTest = test("formatPrice", "price", "two decimals", 'assert.equal(formatPrice(1250), "€12.50");');
  boxAgent(project, {
    total: [
      launch(
        1,
        "Each line now counts its quantity.",
        write("src/cart.js", CART.replace("+= price", "+= price * quantity")),
        totalTest,
      ),
    ],
    coupons: [launch(3, "Coupons are in `src/coupons.js`.", write("src/coupons.js", COUPONS), couponTest)],
    tax: [launch(2, "VAT is added. I assumed that other countries pay none.", write("src/tax.js", TAX), taxTest)],
    shipping: [
      launch(1, "Shipping is free from €50.", write("src/shipping.js", SHIPPING.replace(">=", ">")), shippingTest),
      launch(1, "The limit was off by one cent.", write("src/shipping.js", SHIPPING)),
    ],
    price: [launch(2, "Prices have two decimals.", write("src/price.js", PRICE), priceTest)],
    cards: [[`sleep ${pace}`, blocked("Which payment provider do you use? I found no key for any."), result(0.12)]],
    readme: [
      launch(1, "The README has the checkout.", "printf '\\nCarts, coupons, VAT and shipping.\\n' >> README.md"),
    ],
  });
}

import assert from "node:assert/strict";
import { isSecretFile, Secrets } from "../../../lib/core/text/secrets.ts";

// The keys are put together here, so that no scanner takes this file for a leak.
const filler = (length: number) => "a1B2c3D4e5".repeat(10).slice(0, length);
const PRIVATE_KEY = ["BEGIN", "END"].map((word) => `-----${word} RSA PRIVATE KEY-----`).join(`\n${filler(64)}\n`);
const KEYS = [
  `sk-ant-api03-${filler(40)}`,
  `sk_live_${filler(24)}`,
  `ghp_${filler(36)}`,
  `github_pat_${filler(60)}`,
  `xoxb-${filler(30)}`,
  `AKIA${filler(16).toUpperCase()}`,
  `AIza${filler(35)}`,
  `npm_${filler(36)}`,
  PRIVATE_KEY,
];

const secrets = new Secrets({
  DEPLOY_TOKEN: "t0ken-of-mine.*",
  PGPASSWORD: "Tr0ub4dor",
  POSTGRES_PASSWORD: "postgres",
  SSH_AUTH_SOCK: "/tmp/ssh-abc/agent.1",
  GOOGLE_APPLICATION_CREDENTIALS: "/home/me/key.json",
  MAX_THINKING_TOKENS: "10000000",
  SIGNING_KEY: "first-half-1\nsecond-half-2",
  CACHE_KEY: "node_modules",
  KEY_CREDENTIALS: "./service-account.json",
  PWD: "/Project1",
  SMTP_PASSWORD: "swordfish",
  DB_PASS: "hunt3r",
  REDIS_URL: "redis://:opensesame@cache",
  SHOP_USER: "shop",
  SHOP_PASSWORD: "shop",
  SORT_KEY: "name",
});

for (const key of KEYS) {
  Deno.test(`a key that begins ${key.slice(0, 6)} is masked, and found in a file`, () => {
    assert.equal(secrets.mask(`use "${key}" here`), 'use "[masked]" here');
    assert.deepEqual(secrets.keysIn("a.py", `key = "${key}"`), [key]);
  });
}

for (
  const [text, masked = text] of [
    ["curl -u me:t0ken-of-mine.* and t0ken-of-mine.*", "curl -u me:[masked] and [masked]"],
    ["psql Tr0ub4dor", "psql [masked]"],
    ["second-half-2", "[masked]"],
    ["{ password: 'swordfish' } was refused: hunt3r.", "{ password: '[masked]' } was refused: [masked]."],
    ["AUTH opensesame", "AUTH [masked]"],
    ["swordfishing in src/swordfish/ and swordfish.ts, by name, in the shop"],
    ["postgres://me:pw@db and mysql://me:cat@db", "postgres://me:[masked]@db and mysql://me:[masked]@db"],
    ["postgres://me:p@s$w#r?d@db/x", "postgres://me:[masked]@db/x"],
    ["postgres://me:${DB_PASSWORD}@db/x"],
    ["API_KEY=hunter2 npm test", "API_KEY=[masked] npm test"],
    [`A_SECRET="two words" B_TOKEN='x y z' make`, "A_SECRET=[masked] B_TOKEN=[masked] make"],
    ["<ralph>BLOCKED: set API_KEY=abcd</ralph>", "<ralph>BLOCKED: set API_KEY=[masked]</ralph>"],
    ["postgres://me:s3cret@db/x", "postgres://me:[masked]@db/x"],
    [`Authorization: Bearer ${filler(20)}`, "Authorization: Bearer [masked]"],
    [`eyJ${filler(12)}.eyJ${filler(12)}.${filler(12)}`, "[masked]"],
    [
      "t --token abcd1234efgh --password=Sup3rS3cret api_key=Zz998877",
      "t --token [masked] --password=[masked] api_key=[masked]",
    ],
    ['{"api_key": "abcd1234efgh"} x-api-key: abcd1234efgh', '{"api_key": [masked]} x-api-key: [masked]'],
    [`aws_secret_access_key = wJalr/K7MDENG/${filler(16)}EXAMPLEKEY`, "aws_secret_access_key = [masked]"],
    [`aws_secret_access_key     =\t${filler(40)}`, "aws_secret_access_key     =\t[masked]"],
    [`"SecretAccessKey": "${"abcdefgh/J".repeat(4)}"`, '"SecretAccessKey": [masked]'],
    [`aws configure set aws_secret_access_key ${filler(40)}`, "aws configure set aws_secret_access_key [masked]"],
    [`client_secret  = ${"qXwZ+rTb".repeat(4)}`, "client_secret  = [masked]"],
    ["aws_secret_access_key = settings.AWS_SECRET_ACCESS_KEY, or set aws_secret_access_key yourself"],
    ["const token     = refreshTokenFromTheSecureStore; secret = DEFAULTSIGNINGSECRETFORTESTS"],
    ["secret_key: SecretKeyOfTheCurrentAccount, password_file = Config/Secrets/ProductionPassword"],
    ["API_KEY=$KEY npm test"],
    ["USE_AUTH=true MAX_TOKEN=4096 password: required; token = sha256(text); the token 12345abcde"],
    ["node_modules ./service-account.json sk-1234-fix-login-redirect http://localhost:3000?email=a@b.c"],
    ["postgres is at /tmp/ssh-abc/agent.1, /home/me/key.json and /Project1, with 10000000"],
    ["task-runner-for-the-whole-project-1 and sk-learn-is-a-long-library-name"],
    ["Bearer authentication-scheme, at http://localhost:3000/a@b"],
  ]
) {
  Deno.test(`masking: ${text}`, () => assert.equal(secrets.mask(text), masked));
}

Deno.test("a value that a command sets is known without its name", () => {
  const own = new Secrets({});
  own.addFrom("CI=1234567890 API_KEY=value-of-42 npm test");
  assert.equal(own.mask("got value-of-42 and 1234567890"), "got [masked] and 1234567890");
});

Deno.test("a short password in a file of settings is known, unless the file gives it away", () => {
  const own = new Secrets({});
  own.addFrom("DB_USER=shop\nDB_PASSWORD=shop\nSMTP_PASSWORD=tulip\nMQ=amqp://me:daisy@mq\n");
  assert.equal(own.mask("shop, tulip, daisy"), "shop, [masked], [masked]");
});

Deno.test("an example, or a short password, is no key in a file", () => {
  assert.deepEqual(secrets.keysIn("a.py", `AKIA${"IOSFODNN7EXAMPLE"} Tr0ub4dor API_KEY=abcd`), []);
});

Deno.test("files that hold secrets are known by name, and their examples and code are not", () => {
  const secret = [".env", "api/.env.local", "creds.json", "credentials.json", "id_rsa", "tls.key", "secrets.yml"];
  const plain = [
    ".env.example",
    "src/credentials.ts",
    "env.js",
    "id_rsa.pub",
    "keys.md",
    "secrets.sample.yml",
    ".env.test",
    "locales/credentials.json",
    "k8s/serviceaccount.yaml",
  ];
  assert.deepEqual([...secret, ...plain].filter(isSecretFile), secret);
});

Deno.test("a file of settings holds a secret when a value in it looks like one", () => {
  const holds = (path: string, text: string) => secrets.keysIn(path, text).length > 0;
  const random = `password = "${filler(16)}"`;
  assert.deepEqual([".envrc", "prod.tfvars", ".env.test", "a.py"].map((path) => holds(path, random)), [
    true,
    true,
    true,
    false,
  ]);
  assert.deepEqual(
    [holds(".npmrc", `//host/:_authToken=${filler(16)}`), holds(".env.test", "SECRET=test-secret-123")],
    [true, false],
  );
});

#!/usr/bin/env bash
# Installs the pinned agent CLIs that tests/real_agents runs, into $RALPH_TEST_AGENTS or .cache/agents.
set -euo pipefail
cd "$(dirname "$0")/.."

target=${RALPH_TEST_AGENTS:-.cache/agents}
cmp -s tests/real_agents/package-lock.json "$target/installed.json" && exit 0

if ! command -v npm >/dev/null; then
  echo "npm was not found on PATH. Install Node.js 20 or later, which includes it." >&2
  exit 1
fi

echo "Installing the pinned agent CLIs into $target..." >&2
mkdir -p "$target"
rm -f "$target/installed.json"
cp tests/real_agents/package.json tests/real_agents/package-lock.json "$target"
cd "$target"
# Not `npm ci`: it rejects a lock that lacks the builds of OpenCode for some other platforms.
npm install --no-save --ignore-scripts --include=optional --no-audit --no-fund --loglevel=error >&2
# Only these install scripts are needed: each puts its native binary in place of a stub.
node node_modules/@anthropic-ai/claude-code/install.cjs >&2
node node_modules/opencode-ai/postinstall.mjs >&2
cp package-lock.json installed.json

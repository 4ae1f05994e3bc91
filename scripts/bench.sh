#!/usr/bin/env bash
# Builds the binary and measures it. docs/performance.md has the method, and --help the options.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

PEER=ralphy-cli@4.7.2
export RALPH_BENCH_PEER=$PWD/.cache/$PEER

# The peer stays out of the project's dependencies, and none of its install scripts is run.
install_peer() {
  require npm "Install Node.js 20 or later, which includes it."
  echo "Installing $PEER into .cache..." >&2
  mkdir -p "$RALPH_BENCH_PEER"
  npm install --prefix "$RALPH_BENCH_PEER" --ignore-scripts --no-audit --no-fund --loglevel=error "$PEER" >&2
  touch "$RALPH_BENCH_PEER/installed"
}

if [[ " $* " == *" --peer "* && ! -f $RALPH_BENCH_PEER/installed ]]; then install_peer; fi
scripts/build.sh

bench=(deno run --allow-all scripts/bench/main.ts "$@")
# Nothing here needs a network, so where the system allows it there is none.
for flags in -n -rn; do
  if unshare "$flags" true 2>/dev/null; then exec unshare "$flags" "${bench[@]}"; fi
done
exec "${bench[@]}"

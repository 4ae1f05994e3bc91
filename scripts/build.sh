#!/usr/bin/env bash
# Compiles dist/ralph. For another platform: build.sh OUTFILE [bun build options...]
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

outfile=${1:-dist/ralph}
mkdir -p "$(dirname "$outfile")"

# With autoloading on, the binary would read the user's .env and hand it to the agent.
# Without package.json, a user's script could import no package.
bun build main.ts --compile --bytecode --minify --format=esm --splitting --compile-exec-argv=--expose-gc \
  --no-compile-autoload-dotenv --no-compile-autoload-bunfig --compile-autoload-package-json \
  --outfile "$outfile" "${@:2}" >/dev/null
echo "Built $outfile" >&2

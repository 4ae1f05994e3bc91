#!/usr/bin/env bash
# Compiles dist/ralph, unless it is up to date. For another platform: build.sh OUTFILE [bun build options...]
set -euo pipefail
toolchain_for=build
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

outfile=${1:-dist/ralph}
mkdir -p "$(dirname "$outfile")"

sources=$(find main.ts lib package.json package-lock.json scripts/build.sh -type f -exec cksum {} + | sort | cksum)
# Covers the program too, since something else may have been written in its place.
fingerprint() { echo "$sources $(cksum <dist/ralph)"; }

if [ $# = 0 ] && [ -f dist/ralph ] && [ "$(fingerprint)" = "$(cat dist/.fingerprint 2>/dev/null)" ]; then
  echo "dist/ralph is up to date" >&2
  exit 0
fi

# With autoloading on, the binary would read the user's .env and hand it to the agent.
# Without package.json, a user's script could import no package.
bun build main.ts --compile --bytecode --minify --format=esm --splitting \
  --no-compile-autoload-dotenv --no-compile-autoload-bunfig --compile-autoload-package-json \
  --outfile "$outfile" "${@:2}" >/dev/null
[ $# != 0 ] || fingerprint >dist/.fingerprint
echo "Built $outfile" >&2

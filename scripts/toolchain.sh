# shellcheck shell=bash
# Sourced by the other scripts: moves to the repository root and puts the pinned deno and bun on PATH.
# With toolchain_for=build it installs only what a build needs: bun and the libraries.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

require() {
  command -v "$1" >/dev/null && return
  echo "$1 was not found on PATH. $2" >&2
  exit 1
}

# Prints the first candidate that runs here: npm may unpack builds for more than one libc.
first_working() {
  for candidate in "$@"; do
    if "$candidate" --version >/dev/null 2>&1; then
      echo "$candidate"
      return
    fi
  done
  echo "npm has no working build for this platform (tried: $*)." >&2
  return 1
}

# npm shows no progress within a package, and one package is most of the download.
show_progress() {
  local end='\n' pause=5
  [ ! -t 2 ] || end='\r' pause=1
  while sleep "$pause" >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
    printf "  %s MB unpacked$end" "$(du -sm node_modules 2>/dev/null | cut -f1)"
  done >&2
}

link_tool() {
  local program
  program=$(first_working "${@:2}") && ln -sf "../../$program" "node_modules/.toolchain/$1"
}

install_toolchain() {
  require npm "Install Node.js 20 or later, which includes it."
  local dev=--include=dev meter status=0
  [ "$1" != build ] || dev=--omit=dev
  echo "Installing the pinned toolchain and dependencies with npm..." >&2
  show_progress &
  meter=$!
  # The native binaries come inside platform packages, so no install script has to run.
  npm ci --ignore-scripts "$dev" --include=optional --no-progress --no-audit --no-fund --no-update-notifier \
    --loglevel=error >&2 || status=$?
  kill "$meter"
  wait "$meter" 2>/dev/null || true
  [ "$status" = 0 ] || return "$status"
  mkdir -p node_modules/.toolchain
  link_tool bun node_modules/@oven/bun-*/bin/bun || return
  [ "$1" = build ] || link_tool deno node_modules/@deno/*/deno || return
  touch "$stamp-build" "$stamp-$1"
}

stamp="node_modules/.toolchain/installed-$(cksum <package-lock.json | cut -d" " -f1)"
[ -e "$stamp-${toolchain_for:-all}" ] || install_toolchain "${toolchain_for:-all}"
export PATH="$PWD/node_modules/.toolchain:$PATH" DENO_NO_UPDATE_CHECK=1

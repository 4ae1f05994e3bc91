# shellcheck shell=bash
# Sourced by the other scripts: moves to the repository root and puts the pinned deno and bun on PATH.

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

install_toolchain() {
  require npm "Install Node.js 20 or later, which includes it."
  echo "Installing the pinned toolchain and dependencies with npm..." >&2
  # The native binaries come inside platform packages, so no install script has to run.
  npm ci --ignore-scripts --include=dev --include=optional --no-audit --no-fund --no-update-notifier --loglevel=error >&2
  local deno bun
  deno=$(first_working node_modules/@deno/*/deno)
  bun=$(first_working node_modules/@oven/bun-*/bin/bun)
  mkdir -p node_modules/.toolchain
  ln -sf "../../$deno" node_modules/.toolchain/deno
  ln -sf "../../$bun" node_modules/.toolchain/bun
  touch "$stamp"
}

stamp="node_modules/.toolchain/installed-$(cksum <package-lock.json | cut -d" " -f1)"
[ -e "$stamp" ] || install_toolchain
export PATH="$PWD/node_modules/.toolchain:$PATH" DENO_NO_UPDATE_CHECK=1

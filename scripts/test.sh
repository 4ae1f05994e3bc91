#!/usr/bin/env bash
# Builds the binary and runs a suite of tests against it.
#
#   scripts/test.sh             the default suite
#   scripts/test.sh --faults    what can go wrong in a night: crashes, hangs, limits, conflicts and destructive agents
#   scripts/test.sh --slow      slow tests, such as those that drive tmux, sshd and GNU parallel, or build a release
#   scripts/test.sh --agents    tests that drive the real agent CLIs, which it installs
#   scripts/test.sh --macos     what only a Mac can show: its sandbox, its sleep and its signatures
#   scripts/test.sh ARGS...     `deno test` with those files and options
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

require git "Install it with your package manager."
scripts/build.sh

# Most of a test's time is spent waiting for a process, so more run at once than there are cores.
export DENO_JOBS=${DENO_JOBS:-4}
deno_test=(deno test --allow-all --no-check --parallel)

case ${1:-} in
  "")
    "${deno_test[@]}" --ignore=tests/faults,tests/macos,tests/real_agents,tests/slow,tests/fixtures tests
    ;;
  --faults)
    "${deno_test[@]}" tests/faults "${@:2}"
    ;;
  --slow)
    for tool in tmux ssh parallel actionlint zsh fish chromium cargo bwrap gpg systemd-inhibit dbus-daemon; do
      require "$tool" ".ci/run shows how to install it."
    done
    runners=tests/slow/runners
    if ! cmp -s "$runners/package-lock.json" "$runners/node_modules/.installed.json"; then
      npm ci --prefix "$runners" --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error
      cp "$runners/package-lock.json" "$runners/node_modules/.installed.json"
    fi
    "${deno_test[@]}" tests/slow "${@:2}"
    ;;
  --macos)
    "${deno_test[@]}" tests/macos "${@:2}"
    "${deno_test[@]}" tests/e2e/sandbox_test.ts --filter "/write only where|--writable adds|keeps from passing/"
    ;;
  --agents)
    require tmux "Install it with your package manager."
    scripts/install_agents.sh
    # Where the system allows it, the agents get a network with nothing in it but their model server.
    if command -v ip >/dev/null && unshare -n true 2>/dev/null; then
      deno_test=(unshare -n sh -c 'ip link set lo up && exec "$@"' sh "${deno_test[@]}")
    fi
    "${deno_test[@]}" tests/real_agents "${@:2}"
    ;;
  *)
    "${deno_test[@]}" "$@"
    ;;
esac

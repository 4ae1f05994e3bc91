#!/usr/bin/env bash
# Builds ralph and runs its demo, which needs no agent and no account.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/build.sh"
exec "$root/dist/ralph" demo "$@"

#!/usr/bin/env bash
# Every check that needs no test run: format, lint, types, imports and shell scripts.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"
require shellcheck "Install it with your package manager."

deno fmt --check
deno lint
deno check --quiet main.ts lib scripts examples
deno run --allow-read scripts/check_imports.ts
deno run --allow-read --allow-env scripts/reference.ts --check
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources

#!/usr/bin/env bash
# Builds a release: an archive for each platform, their checksums, and an install.sh that knows where they are served.
set -euo pipefail

PLATFORMS='linux-x64 linux-arm64 darwin-x64 darwin-arm64'
USAGE='Usage: scripts/release.sh --base-url URL [--host-only] [--out DIR]

  --base-url URL   the address at which the files will be served
  --host-only      build for this platform only, and compress it quickly
  --out DIR        where to write the files (default: dist/release)'

misuse() {
  printf '%s\n\n%s\n' "$1" "$USAGE" >&2
  exit 2
}

base_url='' host_only=no out=''
while [ $# -gt 0 ]; do
  case $1 in
    --base-url | --out)
      [ -n "${2:-}" ] || misuse "$1 needs a value."
      if [ "$1" = --out ]; then out=$2; else base_url=${2%/}; fi
      shift
      ;;
    --host-only) host_only=yes ;;
    -h | --help) echo "$USAGE" && exit 0 ;;
    *) misuse "\"$1\" is not an option." ;;
  esac
  shift
done

# The address is written into a script, so it may hold nothing that sed or a shell would act on.
plain_url='^(https?|file)://[]A-Za-z0-9._~:/@%+[-]+$'
[ -n "$base_url" ] || misuse "--base-url is needed."
[[ $base_url =~ $plain_url ]] || misuse "\"$base_url\" is not a plain http, https or file address."
case $out in '') out=dist/release ;; /*) ;; *) out=$PWD/$out ;; esac

toolchain_for=build
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$0")/toolchain.sh"

host=$(bun --print 'process.platform + "-" + process.arch')
bun_version=$(bun --version)
mkdir -p .cache/bun
scratch=$(mktemp -d "$PWD/.cache/release.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# Bun would download another platform's runtime by itself. npm has the same files, and the lock has their hashes.
fetch_runtime() {
  local package=@oven/bun-${1/arm64/aarch64}@$bun_version runtime=$2 integrity
  require npm "Install Node.js 20 or later, which includes it."
  echo "Fetching $package..." >&2
  integrity=$(cd "$scratch" && npm pack "$package" --json --ignore-scripts | grep -o '"sha512-[^"]*"')
  if ! grep -qF "$integrity" package-lock.json; then
    echo "$package does not have the hash that package-lock.json records." >&2
    exit 1
  fi
  tar -xzf "$scratch"/oven-*.tgz -C "$scratch" package/bin/bun
  rm "$scratch"/oven-*.tgz
  mv "$scratch/package/bin/bun" "$runtime"
}

compile() {
  local runtime=.cache/bun/bun-$1-$bun_version
  if [ "$1" = "$host" ]; then
    scripts/build.sh "$scratch/ralph"
  else
    [ -f "$runtime" ] || fetch_runtime "$1" "$runtime"
    scripts/build.sh "$scratch/ralph" --target="bun-$1" --compile-executable-path="$PWD/$runtime"
  fi
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

if [ "$host_only" = yes ]; then platforms=$host level=1; else platforms=$PLATFORMS level=6; fi
cp LICENSE "$scratch"
for platform in $platforms; do
  compile "$platform"
  # COPYFILE_DISABLE keeps macOS from adding its own ._ files.
  COPYFILE_DISABLE=1 tar -cf - -C "$scratch" ralph LICENSE | gzip -n "-$level" >"$scratch/ralph-$platform.tar.gz"
done
(cd "$scratch" && sha256 ralph-*.tar.gz >SHA256SUMS)
sed "s|^base_url=''\$|base_url='$base_url'|" install.sh >"$scratch/install.sh"
chmod +x "$scratch/install.sh"

mkdir -p "$out"
for platform in $PLATFORMS; do rm -f "$out/ralph-$platform.tar.gz"; done
mv "$scratch"/ralph-*.tar.gz "$scratch/SHA256SUMS" "$scratch/install.sh" "$out"
echo "Wrote $out. Once its files are served, install with:"
echo "  curl -fsSL $base_url/install.sh | bash"

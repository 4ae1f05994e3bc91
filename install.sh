#!/usr/bin/env bash
# Installs ralph: see --help. macOS comes with bash 3.2, so nothing newer may be used here.

# Bash runs none of a block until it has read the closing brace, so a download that is cut short does nothing.
{
set -euo pipefail

# scripts/release.sh fills this in.
base_url=''

EXTRA_NAMES='ralph-cursor ralph-monitor ralph-setup ralph-import ralph-stop'
# Every build of ralph holds this word, so one can be recognised without being run.
SIGNATURE=RALPH_PROCESS_MARK

# Empty, or no regular file, when the script is piped.
script=${BASH_SOURCE[0]:-}
action=install prefix='' git_url='' force=no project=auto scratch='' staged=''

usage() {
  cat <<USAGE
Usage: install.sh [uninstall] [options]
       curl -fsSL URL/install.sh | bash -s -- [uninstall] [options]

Installs ralph and its other names: $EXTRA_NAMES.
In a checkout it builds from source. A release's install.sh downloads that release and verifies it.

  --prefix DIR     install into DIR/bin (default: ~/.local)
  --from-git URL   clone this repository and build it; needs git, Node.js and npm
  --base-url URL   download the release that is served at this address
  --project        also run \`ralph init\` here; the default when piped inside a git project
  --no-project     do not run \`ralph init\`
  --force          replace another tool's files that have the same names
  -h, --help       show this help

uninstall removes the commands. It leaves your projects, and other tools' files, as they are.
USAGE
}

say() { printf '%s\n' "$@"; }

fail() {
  say "install.sh: $*" >&2
  exit 1
}

misuse() {
  say "install.sh: $* See --help." >&2
  exit 2
}

has() { command -v "$1" >/dev/null; }

require() { has "$1" || fail "$1 was not found on PATH. $2"; }

exists() { [ -e "$1" ] || [ -L "$1" ]; }

set_option() {
  case $2 in '' | -*) misuse "$1 needs a value." ;; esac
  case $1 in
    --prefix) prefix=$2 ;;
    --from-git) git_url=$2 ;;
    --base-url) base_url=${2%/} ;;
  esac
}

parse_arguments() {
  local stamped_url=$base_url
  while [ $# -gt 0 ]; do
    case $1 in
      install | uninstall) action=$1 ;;
      --prefix=* | --from-git=* | --base-url=*) set_option "${1%%=*}" "${1#*=}" ;;
      --prefix | --from-git | --base-url) set_option "$1" "${2:-}" && shift ;;
      --project) project=yes ;;
      --no-project) project=no ;;
      --force) force=yes ;;
      -h | --help) usage && exit 0 ;;
      *) misuse "\"$1\" is not an option." ;;
    esac
    shift
  done
  if [ -n "$git_url" ] && [ "$base_url" != "$stamped_url" ]; then
    misuse "--from-git and --base-url cannot be used together."
  fi
  if [ "$action" = uninstall ] && [ "$force $project $git_url $base_url" != "no auto  $stamped_url" ]; then
    misuse "uninstall takes no option but --prefix."
  fi
}

bin_folder() {
  [ -n "$prefix${HOME:-}" ] || fail "HOME is not set. Name a folder with --prefix."
  local folder=${prefix:-$HOME/.local}
  case $folder in
    /*) ;;
    # The shell leaves the tilde of --prefix=~/x as it is.
    \~ | \~/*) folder=$HOME${folder#\~} ;;
    *) folder=$PWD/$folder ;;
  esac
  say "${folder%/}/bin"
}

is_ours() {
  if [ "$1" = ralph ]; then
    [ -f "$bin/ralph" ] && [ ! -L "$bin/ralph" ] && LC_ALL=C grep -qF "$SIGNATURE" "$bin/ralph"
  else
    # A link to another tool's ralph belongs to that tool.
    [ -L "$bin/$1" ] && [ "$(readlink "$bin/$1")" = ralph ] && [ "$ralph_is_foreign" = no ]
  fi
}

# Sorts the names that are taken into $ours and $foreign.
survey() {
  local name
  ours='' foreign='' ralph_is_foreign=no
  for name in ralph $EXTRA_NAMES; do
    exists "$bin/$name" || continue
    if is_ours "$name"; then
      ours="$ours $name"
    else
      foreign="$foreign $name"
      [ "$name" != ralph ] || ralph_is_foreign=yes
    fi
  done
}

refuse_to_replace() {
  local name
  for name in $foreign; do
    [ -L "$bin/$name" ] || [ ! -d "$bin/$name" ] || fail "$bin/$name is a folder. Move it, or choose another --prefix."
  done
  [ -z "$foreign" ] || [ "$force" = yes ] ||
    fail "Another tool has these names in $bin:$foreign. Replace them with --force, or choose another --prefix."
}

platform() {
  local system machine
  system=$(uname -s) machine=$(uname -m)
  case $system-$machine in
    Linux-x86_64) say linux-x64 ;;
    Linux-aarch64 | Linux-arm64) say linux-arm64 ;;
    Darwin-x86_64) say darwin-x64 ;;
    Darwin-arm64) say darwin-arm64 ;;
    *) fail "There is no release for $system on $machine, only for Linux and macOS on x64 and arm64." ;;
  esac
}

sha256() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi
}

fetch() {
  curl -fSL "$2" -o "$scratch/$1" --url "$base_url/$1" || fail "$base_url/$1 could not be downloaded."
}

download() {
  local archive digest
  archive=ralph-$(platform).tar.gz
  require curl "Install it with your package manager."
  has sha256sum || require shasum "It, or sha256sum, is needed to verify the download."
  say "Downloading $base_url/$archive"
  fetch SHA256SUMS --silent
  grep -qF "  $archive" "$scratch/SHA256SUMS" || fail "This release has no $archive. Build it with --from-git URL."
  fetch "$archive" --progress-bar
  digest=$(sha256 <"$scratch/$archive")
  grep -qxF "${digest%% *}  $archive" "$scratch/SHA256SUMS" ||
    fail "$archive does not have the SHA-256 that the release lists, so nothing was installed. Try again."
  tar -xzf "$scratch/$archive" -C "$scratch" ralph || fail "ralph could not be unpacked from $archive."
}

is_checkout() { [ -f "$1/main.ts" ] && [ -f "$1/scripts/build.sh" ]; }

build() {
  say "Building ralph from source"
  { "$BASH" "$1/scripts/build.sh" && cp "$1/dist/ralph" "$scratch/ralph"; } ||
    fail "The build failed, so nothing was installed."
}

clone_and_build() {
  require git "Install it with your package manager."
  require npm "Install Node.js 20 or later, which includes it."
  say "Cloning the repository"
  git clone --quiet -- "$git_url" "$scratch/source" || fail "The repository could not be cloned."
  is_checkout "$scratch/source" || fail "That repository is not ralph's: it has no main.ts or no scripts/build.sh."
  build "$scratch/source"
}

# Leaves the program in $scratch/ralph.
obtain() {
  if [ -n "$git_url" ]; then
    clone_and_build
  elif [ -n "$base_url" ]; then
    download
  elif [ -f "$script" ] && is_checkout "$(dirname "$script")"; then
    build "$(dirname "$script")"
  else
    fail "This copy has no download address. Run ./install.sh in a checkout, or name a source:
  ... | bash -s -- --from-git URL    a git repository to build
  ... | bash -s -- --base-url URL    a release to download"
  fi
}

# For x64, the compiler adds to a runtime that is signed already, and leaves that signature as it was.
sign_for_macos() {
  [ "$(uname -s)" = Darwin ] && has codesign || return 0
  codesign --verify "$scratch/ralph" 2>/dev/null || codesign --force --sign - "$scratch/ralph" ||
    say "The program could not be signed, so macOS may refuse to run it." >&2
}

# The last step is a rename within one folder, so a loop that is running now never meets half a program.
put_in_place() {
  local name version
  { mkdir -p "$bin" && staged=$(mktemp "$bin/.ralph.XXXXXX") && mv -f "$scratch/ralph" "$staged"; } ||
    fail "$bin cannot be written to. Choose another --prefix."
  chmod 755 "$staged"
  version=$("$staged" --version) || fail "The program does not run on this system, so nothing was installed."
  for name in $foreign; do rm -f "$bin/$name"; done
  mv -f "$staged" "$bin/ralph"
  for name in $EXTRA_NAMES; do [ -L "$bin/$name" ] || ln -s ralph "$bin/$name"; done
  say "Installed ralph $version in $bin"
}

advise_on_path() {
  local found
  found=$(command -v ralph || true)
  [ ! "$found" -ef "$bin/ralph" ] || return 0
  if [ -n "$found" ]; then say "" "Your PATH leads to another ralph: $found"; else say "" "$bin is not on your PATH."; fi
  say "Add this line to your shell's start-up file:" "  export PATH=$(printf %q "$bin"):\"\$PATH\""
}

wants_init() {
  local top
  case $project in yes) return 0 ;; no) return 1 ;; esac
  [ ! -f "$script" ] && top=$(git rev-parse --show-toplevel 2>/dev/null) || return 1
  # People keep their dotfiles in git, which does not make the home folder a project.
  [ ! "$top" -ef "${HOME:-}" ]
}

clean_up() {
  rm -rf "$scratch"
  [ -z "$staged" ] || rm -f "$staged"
}

install_ralph() {
  refuse_to_replace
  scratch=$(mktemp -d "${TMPDIR:-/tmp}/ralph-install.XXXXXX") || fail "No temporary folder could be made. Set TMPDIR."
  trap clean_up EXIT
  # The build changes folder, so a relative TMPDIR would lead elsewhere.
  case $scratch in /*) ;; *) scratch=$PWD/$scratch ;; esac
  obtain
  sign_for_macos
  put_in_place
  advise_on_path
  if wants_init; then
    say "" "Setting up $PWD"
    "$bin/ralph" init || fail "ralph is installed, but \`ralph init\` failed here."
  else
    say "" "Next: try \`ralph demo\`, or run \`ralph init\` in your project."
  fi
}

uninstall_ralph() {
  local name
  for name in $ours; do rm -f "$bin/$name" || fail "$bin/$name could not be removed."; done
  if [ -n "$ours" ]; then say "Removed from $bin:$ours"; else say "ralph is not installed in $bin."; fi
  [ -z "$foreign" ] || say "Left alone, as another tool's:$foreign"
}

parse_arguments "$@"
bin=$(bin_folder)
survey
if [ "$action" = install ]; then install_ralph; else uninstall_ralph; fi
}

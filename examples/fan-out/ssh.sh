#!/bin/sh
# Works through the task on other machines, with GNU parallel over SSH. Run it in your own clone:
#
#   ssh.sh HOST,HOST,... [FOLDER]
#
# Each host needs ralph, an agent that is logged in, and a clone of its own in FOLDER (default: project).
set -eu
hosts=${1:?Name the hosts, as in ssh.sh one,two}
folder=${2:-project}

jobs=$(ralph job list)
while :; do
  # One job on each host at a time. A job that fails, or whose host is lost, is tried on another.
  printf '%s' "$jobs" | cut -f1 |
    parallel --sshlogin "$hosts" --jobs 1 --retries 2 --tag --workdir "$folder" ralph job run {} || true
  # Unless the whole group lands, this exits 1 and so ends the script.
  ralph job merge
  jobs=$(ralph job list)
  [ -n "$jobs" ] || break
done

#!/bin/sh
# run.sh TOOLS PYTHON [pytest options]: runs the tests with no network and a bare environment.
set -eu

tools=$(cd "$1" && pwd)
python=$2
shift 2
# The sandboxes under test leave /tmp writable, so the trial projects belong elsewhere.
trials=${OKSTRA_TEST_TRIALS:-$tools/trials}
[ "$(id -u)" = 0 ] && as_root= || as_root=--map-root-user

exec unshare --net $as_root env -i PATH=/usr/bin:/bin HOME="$trials" OKSTRA_TEST_TOOLS="$tools" \
    "$python" -m pytest --basetemp="$trials" "$(dirname "$0")" "$@"

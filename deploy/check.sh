#!/usr/bin/env bash
# Builds the x86-64 bundle; then, in a network namespace with no route out, installs it, runs it,
# upgrades it and rolls it back, and checks the unit. Needs root, iproute2 and systemd-analyze.
set -euo pipefail
if [ "${1:-}" != --offline ]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  tar -xf "$(python3 "$(dirname "$0")/bundle.py" --out "$scratch")" -C "$scratch"
  unshare --net "$0" --offline "$scratch"
  exit
fi

ip link set lo up
cd "$2"/bergwatch-*/
export DESTDIR=$2/root
bergwatch=$DESTDIR/usr/local/bin/bergwatch
settings=$DESTDIR/etc/bergwatch/settings.toml

# Raises one test alert, and prints how many the journal then holds.
test_alerts_kept() {
  "$bergwatch" serve --config "$settings" --state-dir "$DESTDIR/state" 2>/dev/null &
  for _ in $(seq 60); do "$bergwatch" status >/dev/null 2>&1 && break; sleep 0.5; done
  "$bergwatch" test-alert >/dev/null 2>&1 || true # nobody is receiving it
  sleep 1
  "$bergwatch" history --json | grep -c '"change": "raised"'
  kill $! && wait $!
}

./install.sh
first=$(readlink "$DESTDIR/opt/bergwatch/current")
packages=$("$first/bin/python" -m pip list 2>/dev/null)
if grep -Ei '^(torch|opencv-python) ' <<<"$packages"; then exit 1; fi
echo "# the ship's own note" >>"$settings"
[ "$(test_alerts_kept)" = 1 ]

echo "# another release" >>requirements.txt
./install.sh
[ "$(readlink "$DESTDIR/opt/bergwatch/current")" != "$first" ]
[ "$(test_alerts_kept)" = 2 ]
./install.sh --rollback
[ "$(readlink "$DESTDIR/opt/bergwatch/current")" = "$first" ]
grep -q "own note" "$settings"

echo "# a damaged release" >>requirements.txt
echo damage >>wheels/"$(basename wheels/numpy-*.whl)"
if ./install.sh 2>/dev/null; then exit 1; fi
[ "$(readlink "$DESTDIR/opt/bergwatch/current")" = "$first" ]

sed "s|/opt/bergwatch|$DESTDIR&|" bergwatch.service >"$2/bergwatch.service"
systemd-analyze verify "$2/bergwatch.service"
systemd-analyze security --offline=true --threshold=29 "$2/bergwatch.service" | tail -n 1

#!/bin/sh
# Installs or upgrades bergwatch from this bundle, with no network. Settings and journal are kept.
#   install.sh              install or upgrade
#   install.sh --rollback   go back to the release before
# With DESTDIR set, it installs under that folder and leaves users and services alone.
set -eu
umask 022
bundle=$(cd "$(dirname "$0")" && pwd)
root=${DESTDIR:-}
home=$root/opt/bergwatch
settings=$root/etc/bergwatch/settings.toml

fail() { echo "error: $*" >&2; exit 1; }

# A rename, so that a power cut leaves the old link or the new one.
point() { ln -sfn "$2" "$home/$1.new" && mv -T "$home/$1.new" "$home/$1"; }

activate() {
  point current "$1"
  install -D -m 644 "$1/bergwatch.service" "$root/etc/systemd/system/bergwatch.service"
  sync
  [ -n "$root" ] || { systemctl daemon-reload && systemctl enable -q bergwatch && systemctl restart bergwatch; }
}

switch_to() {
  before=$(readlink "$home/current" || true)
  if ! activate "$1"; then
    [ -z "$before" ] || activate "$before"
    fail "the service did not start, so nothing was changed: see journalctl -u bergwatch"
  fi
  [ -z "$before" ] || [ "$before" = "$1" ] || point previous "$before"
  for old in "$home"/releases/*; do
    [ "$old" = "$1" ] || [ "$old" = "$(readlink "$home/previous" || true)" ] || rm -rf "$old"
  done
  echo "bergwatch $(basename "$1") is installed. Its settings are $settings"
}

unpack() {
  read -r arch python <"$bundle/target"
  [ "$(uname -m)" = "$arch" ] || fail "this bundle is for $arch, and this machine is $(uname -m)"
  command -v "python$python" >/dev/null || fail "this bundle needs python$python"
  rm -rf "$1"
  "python$python" -m venv --without-pip "$1"
  "$1/bin/python" "$(echo "$bundle"/wheels/pip-*.whl)/pip" install -q --isolated --no-index \
    --find-links "$bundle/wheels" --require-hashes -r "$bundle/requirements.txt"
  "$1/bin/python" -P -c "from edge_service import config, daemon; daemon.load_models(config.ModelSettings())" ||
    fail "the models do not check out on this machine, so nothing was changed"
  cp "$bundle/bergwatch.service" "$1/"
}

[ -n "$root" ] || [ "$(id -u)" = 0 ] || fail "run this as root"
case "${1:-}" in
  --rollback)
    [ -L "$home/previous" ] || fail "there is no earlier release to go back to"
    switch_to "$(readlink "$home/previous")"
    ;;
  "")
    version=$(sed -n 's/^bergwatch==\([^ ]*\).*/\1/p' "$bundle/requirements.txt")
    release=$home/releases/$version-$(sha256sum "$bundle/requirements.txt" | cut -c1-8)
    [ -f "$release/bergwatch.service" ] || unpack "$release"
    [ -n "$root" ] || id bergwatch >/dev/null 2>&1 || useradd --system --user-group --shell /usr/sbin/nologin bergwatch
    if [ ! -e "$settings" ]; then
      install -D -m 640 "$bundle/settings.toml" "$settings" # it will hold camera passwords
      [ -n "$root" ] || chgrp bergwatch "$settings"
    fi
    mkdir -p "$root/usr/local/bin"
    ln -sfn "$home/current/bin/bergwatch" "$root/usr/local/bin/bergwatch"
    switch_to "$release"
    ;;
  *) fail "usage: install.sh [--rollback]" ;;
esac

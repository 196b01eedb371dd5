#!/usr/bin/env bash
# Prints the path of promtool, and fetches it into bin/ first if need be.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$PWD/bin/promtool

command -v promtool && exit
if [[ -x $target ]]; then
  echo "$target"
  exit
fi

echo "Fetching promtool into bin/ ..." >&2
mkdir -p bin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The package is unpacked, not installed: that needs no root, and starts no server.
from_debian() {
  local apt=(apt-get -qq -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" -o "APT::Sandbox::User=$(id -un)")
  command -v apt-get >/dev/null && mkdir -p lists/partial cache &&
    "${apt[@]}" update &&
    { "${apt[@]}" download promtool 2>/dev/null || "${apt[@]}" download prometheus; } &&
    dpkg-deb --extract ./*.deb package && cp package/usr/bin/promtool "$target"
}

from_source() {
  go mod init promtool && go get github.com/prometheus/prometheus/cmd/promtool@v0.305.0 &&
    go build -o "$target" github.com/prometheus/prometheus/cmd/promtool
}

{ from_debian || from_source; } >&2
echo "$target"

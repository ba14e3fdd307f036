#!/usr/bin/env bash
# Builds release archives and their checksums into dist/VERSION.
#
#   scripts/release.sh [VERSION]     by default, what `git describe` says
#
# Needs Go, tar and zip.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-$(git describe --tags --always --dirty)}
if [ $# -gt 1 ] || ! [[ $version =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]]; then
  echo "usage: $0 [VERSION], where VERSION is like v1.2.0" >&2
  exit 2
fi
command -v zip >/dev/null || { echo "$0 needs zip for the Windows archives; install it and run again" >&2; exit 2; }

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/archives"

# pack OS ARCH: the names hold no version, so a download URL changes in one place.
pack() (
  name=streamsim_$1_$2
  mkdir "$stage/$name"
  CGO_ENABLED=0 GOOS=$1 GOARCH=$2 go build -trimpath -ldflags "-s -w -X main.release=$version" -o "$stage/$name/" ./cmd/streamsim
  cp -R LICENSE README.md docs examples "$stage/$name"
  cd "$stage"
  if [ "$1" = windows ]; then
    zip -qrX "archives/$name.zip" "$name"
  else
    COPYFILE_DISABLE=1 tar -czf "archives/$name.tar.gz" "$name"
  fi
)
for os in linux darwin windows; do
  for arch in amd64 arm64; do
    echo "building $os/$arch"
    pack "$os" "$arch"
  done
done

sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }
(cd "$stage/archives" && sha256 streamsim_* >checksums.txt)
mkdir -p "dist/$version"
mv "$stage"/archives/* "dist/$version"
ls -1 "dist/$version"/*

#!/bin/sh
# Installs Gamewarden for this user, on Linux or macOS.
set -eu

name=gamewarden-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz
address=${GAMEWARDEN_DOWNLOADS:-@DOWNLOADS@}/$name
folder=$HOME/.local/bin
mkdir -p "$folder"
draft=$(mktemp -d "$folder/.gamewarden-XXXXXX")
trap 'rm -r "$draft"' EXIT

curl -fsSL "$address" -o "$draft/$name" || { echo "Cannot download $address. For another platform, build with cargo." >&2; exit 1; }
sum=$({ sha256sum "$draft/$name" || shasum -a 256 "$draft/$name"; } 2>/dev/null | cut -c1-64)
[ "$sum" = "$(curl -fsSL "$address.sha256")" ] || { echo "The download is damaged. Try again." >&2; exit 1; }
tar -xzf "$draft/$name" -C "$draft"
mv "$draft/gamewarden" "$folder/gamewarden"
echo "Installed. Next: $folder/gamewarden setup"

#!/bin/sh
# Provides $1/bin/node. Pi needs Node 22.19 or later.
set -eu
prefix=$1
recent='const [major, minor] = process.versions.node.split(".").map(Number);
process.exit(major > 22 || (major === 22 && minor >= 19) ? 0 : 1)'

rm -rf "$prefix"
if node -e "$recent" 2>/dev/null && command -v npm >/dev/null; then
    mkdir -p "$prefix/bin"
    # The real binary, because a version manager's shim does not work under the tests' empty HOME.
    ln -s "$(node -p process.execPath)" "$prefix/bin/node"
elif command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge 'nodejs>=22.19,<23'
else
    echo "The host tests need Node 22.19 or later, with npm. Put it on PATH, or install micromamba to fetch it." >&2
    exit 1
fi

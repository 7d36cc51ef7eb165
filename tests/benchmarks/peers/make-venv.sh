#!/bin/sh
# Makes a Python 3.12 environment in $1. OpenHands needs that version.
set -eu
prefix=$1

rm -rf "$prefix"
if python3.12 -c '' 2>/dev/null; then
    python3.12 -m venv "$prefix"
elif home=$(pyenv prefix 3.12 2>/dev/null); then
    "$home/bin/python" -m venv "$prefix"
elif command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge python=3.12 pip
else
    echo "The peers need Python 3.12. Put python3.12 on PATH, or install it with pyenv, or install micromamba to fetch it." >&2
    exit 1
fi

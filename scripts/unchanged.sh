#!/usr/bin/env bash
# Runs a command that generates code, and fails if that changes a file.
set -euo pipefail
cd "$(dirname "$0")/.."
sums() { find . -name build -prune -o -type f \( -name '*.go' -o -name '*.s' -o -name '*.wasm' \) -exec cksum {} + | sort -k3; }

before=$(sums)
"$@"
if ! diff <(echo "$before") <(sums); then
	echo "those files were not what their sources generate, and now are" >&2
	exit 1
fi

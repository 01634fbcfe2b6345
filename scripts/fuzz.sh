#!/usr/bin/env bash
# Runs each fuzz target whose name matches FUZZ for FUZZTIME. Go keeps a failing input under testdata/, where it is a test.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep -oE '^func Fuzz\w+' -- '*_test.go' | grep -E "${FUZZ:-.}" | while IFS=': ' read -r file _ target; do
	# Our inputs are large, and minimising each new one would take most of the time.
	go test "./$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "${FUZZTIME:-5m}" -fuzzminimizetime 1x
done

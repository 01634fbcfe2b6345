#!/usr/bin/env bash
# "record" writes the exported API of each released module to api/; "check" fails if one has changed incompatibly since.
set -euo pipefail
cd "$(dirname "$0")/.."
apidiff=$PWD/build/bin/apidiff
records=$PWD/api
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for folder in . compat/beam; do
	module=$(go list -C "$folder" -m)
	record=$records/${module##*/}.export.gz
	case ${1:-} in
	record)
		# The record holds the names of source files, which should not be this machine's.
		(cd "$folder" && GOFLAGS="${GOFLAGS:-} -trimpath" "$apidiff" -m -w "$scratch/api" "$module")
		gzip -9n <"$scratch/api" >"$record"
		;;
	check)
		gunzip <"$record" >"$scratch/api"
		changes=$(cd "$folder" && "$apidiff" -m -incompatible "$scratch/api" "$module" | grep -v '^Ignoring internal package' || test $? = 1)
		if [[ $changes ]]; then
			printf '%s has changed incompatibly:\n%s\n' "$module" "$changes" >&2
			exit 1
		fi
		;;
	*)
		echo "usage: $0 record|check" >&2
		exit 2
		;;
	esac
done

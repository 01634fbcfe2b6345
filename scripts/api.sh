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
	record=$records/${module##*/}.zip.xz
	case ${1:-} in
	record)
		# The record holds the names of source files, which should not be this machine's.
		(cd "$folder" && GOFLAGS="${GOFLAGS:-} -trimpath" "$apidiff" -m -w "$scratch/all.zip" "$module")
		# Internal packages promise nothing. The others repeat each other's types, which xz sees and zip does not.
		python3 - "$scratch/all.zip" "$scratch/api.zip" <<-'END'
			import sys, zipfile
			with zipfile.ZipFile(sys.argv[1]) as whole, zipfile.ZipFile(sys.argv[2], "w") as record:
			    for entry in whole.infolist():
			        if "/internal/" not in entry.filename:
			            record.writestr(entry, whole.read(entry), zipfile.ZIP_STORED)
		END
		xz <"$scratch/api.zip" >"$record"
		;;
	check)
		xz -d <"$record" >"$scratch/api.zip"
		changes=$(cd "$folder" && "$apidiff" -m -incompatible "$scratch/api.zip" "$module" 2>"$scratch/log") || { cat "$scratch/log" >&2 && exit 1; }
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

#!/usr/bin/env bash
# Holds this tree to what an earlier release promised: its programs keep working, and its files keep opening.
# It takes the commit of the release. `make compat-released` builds what it needs first.
set -euo pipefail
cd "$(dirname "$0")/../.."

commit=$1
if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
	echo "== skipped for want of git history: the programs and files of release $commit"
	exit
fi

module=$(go list -m)
root=$PWD
work=$root/build/released/$commit
old=$work/source
vortex=$root/build/vortex
rm -rf "$work"
mkdir -p "$old" "$work/bin"
git archive "$commit" | tar -xC "$old"

# Tests the given files of the release in a module of their own, which has the requirements of one of ours.
test_outside() {
	local ours=$1 outside=$work/$2 file
	shift 2
	for file; do
		mkdir -p "$outside/$(dirname "$file")"
		sed "s#\"$module/examples#\"example.com/outside/examples#" "$old/$file" >"$outside/$file"
	done
	ln -s "$old/fixtures" "$outside/fixtures"
	cp "$ours/go.mod" "$ours/go.sum" "$outside"
	go -C "$outside" mod edit -module example.com/outside -require "$module@v0.0.0" -replace "$module=$root"
	if [[ $ours != . ]]; then
		go -C "$outside" mod edit -require "$module/$ours@v0.0.0" -replace "$module/$ours=$root/$ours"
	fi
	go -C "$outside" test -vet=off -skip TestInAnotherModule ./...
}

echo "== its examples, against this tree"
public=$(git grep -L "$module/internal/" "$commit" -- 'examples/*.go' '*example_test.go' | cut -d: -f2)
test_outside . library $(grep -v ^compat/beam/ <<<"$public")
test_outside compat/beam beam $(grep -e ^compat/beam/ -e ^examples/xor/ <<<"$public")

mkdir "$old/cmd/rewrite"
cp compat/released/testdata/rewrite.go "$old/cmd/rewrite"
go -C "$old" build -o "$work/bin/" ./cmd/vortex-plugin-xor ./cmd/rewrite
printf '#!/bin/sh\nexec "%s" "%s"\n' "$root/build/xor-python/bin/python" "$old/examples/python/xor_plugin.py" >"$work/bin/xor-python"
chmod +x "$work/bin/xor-python"

cd "$work"
"$vortex" convert "$old/fixtures/demo/flights.csv" plain.vortex --schema 'dep_delay:f64?'

# Fails unless a file, read with the given flags, has the rows of plain.vortex.
same_rows() {
	local file=$1
	shift
	"$vortex" cat plain.vortex --format jsonl "$@" >want.jsonl
	"$vortex" cat "$file" --format jsonl "$@" >got.jsonl
	test -s want.jsonl
	cmp want.jsonl got.jsonl
}

echo "== its plugin programs, serving this command"
for program in bin/vortex-plugin-xor bin/xor-python; do
	"$vortex" plugins check "$program"
	"$vortex" convert plain.vortex xor.vortex --force --plugin "$program" --encoding dep_delay=example.xor
	same_rows xor.vortex --plugin "$program"
	same_rows xor.vortex --plugin "$program" --take 1500,3
done

echo "== its files, and one of ours that it has rewritten"
"$vortex" verify "$old"/fixtures/go-*/*.vortex
"$vortex" convert plain.vortex indexed.vortex --index tailnum=bloom --index dest=ngram
bin/rewrite indexed.vortex rewritten.vortex
"$vortex" verify rewritten.vortex
same_rows rewritten.vortex
same_rows rewritten.vortex --where "tailnum = 'N14228' AND dest LIKE '%IAH%'"

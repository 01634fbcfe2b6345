#!/usr/bin/env bash
# Builds an archive of the commands and the manual for each of PLATFORMS, into dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
version=${VERSION:-$(git describe --tags --always --dirty)}
rm -rf dist

for platform in ${PLATFORMS:-$(echo {linux,darwin,windows}/{amd64,arm64})}; do
	name=vortex-$version-${platform/\//-}
	mkdir -p "dist/$name/docs" "dist/$name/fixtures"
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
		go build -trimpath -ldflags "-s -w -X github.com/vortex/vortex/cmd/command.version=$version" -o "dist/$name/" ./cmd/...
	cp README.md LICENSE "dist/$name"
	cp docs/*.md docs/*.svg "dist/$name/docs"
	cp -r fixtures/demo "dist/$name/fixtures"
	# Windows has had tar since 2018, so one kind of archive serves all.
	tar -czf "dist/$name.tar.gz" -C dist "$name"
	rm -r "dist/$name"
done
(cd dist && shasum -a 256 -- *.tar.gz >SHA256SUMS)

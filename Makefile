# Everything that these targets make or install goes under build/, which git ignores.

GOLANGCI_VERSION := 2.12.2
GOLANGCI := $(CURDIR)/build/golangci/bin/golangci-lint
CONDA_INSTALL := micromamba create --yes --quiet --override-channels --channel conda-forge --prefix
PYTHON_TOOLS := ruff==0.14.0 mypy==1.18.2 numpy==2.4.6
# The root module, and those nested in it.
MODULES := $(shell find . -name go.mod -not -path './build/*' -not -path '*/testdata/*' -exec dirname {} \;)
# Vetting is left to lint, since it takes half as long as compiling.
GO_TEST := go test -vet=off
REFERENCE := build/reference/0.97.0/bin/python
# The commits of our earlier releases.
RELEASED := 8fab78d
KERNELS := ./internal/kernel/... ./internal/codec/fsst ./internal/codec/onpair ./internal/codec/pco
# The library without the packages that link Arrow, gRPC or a cloud SDK, which take long to compile for another target.
CORE := ./format/... ./registry ./plugins ./plugins/encoding/... ./plugins/layout/... ./reader ./writer $(KERNELS)
GO_GUEST := GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -ldflags='-s -w'
QEMU := $(or $(shell command -v qemu-aarch64),$(CURDIR)/build/qemu/usr/bin/qemu-aarch64-static)

# Debugging data takes a sixth of a build. Google's storage SDK, which Beam links, brings 150 packages for a transport that it need not have.
export GOFLAGS := -gcflags=all=-dwarf=false -tags=disable_grpc_modules $(GOFLAGS)

.PHONY: build demo test test-purego test-race test-beam integration tools api api-check lint
.PHONY: compat compat-reference compat-arm64 compat-plugins compat-released fixtures bench fuzz dist generate generated-check cross release-check clean

build:
	go build -o build/ ./cmd/...

# The tag lite leaves out what these steps do not use: S3 and GCS, Parquet and Arrow, WebAssembly, and more. make build has it all.
demo:
	go build -tags lite -ldflags='-s -w' -o build/demo/ ./cmd/vortex ./cmd/vortex-plugin-xor
	build/demo/vortex convert fixtures/demo/flights.csv build/flights.vortex --force
	build/demo/vortex inspect build/flights.vortex
	build/demo/vortex cat build/flights.vortex --columns carrier,flight,origin,dest,dep_delay,time_hour \
		--where "origin = 'JFK' AND dep_delay > 60" --limit 5
	build/demo/vortex convert fixtures/demo/flights.csv build/flights.xor.vortex --force --schema 'dep_delay:f64?' \
		--plugin build/demo/vortex-plugin-xor --encoding dep_delay=example.xor
	build/demo/vortex cat build/flights.xor.vortex --plugin build/demo/vortex-plugin-xor --columns carrier,flight,dep_delay --limit 3

test:
	$(GO_TEST) ./...

test-purego:
	$(GO_TEST) -tags purego -short $(CORE)

test-race:
	$(GO_TEST) -race -short -skip 'NoFlippedBit|Fuzz|TwentyThousand|HundredMegabytes' ./reader ./writer

test-beam:
	cd compat/beam && $(GO_TEST) ./...

build/seaweedfs/bin/weed:
	$(CONDA_INSTALL) '$(CURDIR)/build/seaweedfs' seaweedfs=4.18

# The tests start the server on loopback, and stop it.
integration: build build/seaweedfs/bin/weed
	VORTEX_WEED='$(CURDIR)/build/seaweedfs/bin/weed' VORTEX_COMMAND='$(CURDIR)/build/vortex' $(GO_TEST) -count 1 -timeout 5m ./compat/blob

# All that the checks install, which CI fetches while the tests compile.
tools: build/python/installed build/vortex-plugin-xor-python build/seaweedfs/bin/weed $(QEMU) $(GOLANGCI) build/flatc/bin/flatc
	python3 compat/reference/releases.py

# Compiling it takes minutes, so that is left to machines without micromamba.
$(GOLANGCI): Makefile
ifneq ($(shell command -v micromamba),)
	$(CONDA_INSTALL) '$(CURDIR)/build/golangci' golangci-lint=$(GOLANGCI_VERSION)
else
	GOBIN='$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)
endif
	touch $@

build/python/installed: Makefile
	scripts/venv.sh build/python $(PYTHON_TOOLS)
	touch $@

api:
	go run ./scripts/api record . api/vortex.txt
	go run ./scripts/api record compat/beam api/beam.txt

api-check:
	go run ./scripts/api check . api/vortex.txt
	go run ./scripts/api check compat/beam api/beam.txt

# In one workspace, the dependencies that the modules share are analysed once.
WORKSPACE := GOWORK='$(CURDIR)/build/lint.work'
# A wildcard never matches a folder that begins with an underscore.
LINTED := $(patsubst %/_generate/...,%/_generate $(addprefix ./internal/kernel/_generate/,fsst onpair pco),$(MODULES:%=%/...))

lint: $(GOLANGCI) build/python/installed api-check
	rm -f build/lint.work && $(WORKSPACE) go work init $(abspath $(MODULES))
	$(WORKSPACE) go vet $(LINTED)
	$(WORKSPACE) $(GOLANGCI) run $(LINTED)
	build/python/bin/ruff check .
	build/python/bin/ruff format --check .
	build/python/bin/mypy

compat: compat-reference compat-plugins compat-released compat-arm64

compat-reference: build
	python3 compat/reference/releases.py
	$(REFERENCE) compat/reference/check.py
	$(REFERENCE) compat/reference/csv_files.py
	$(REFERENCE) compat/reference/queries.py
	$(REFERENCE) compat/reference/additions.py
	rm -rf build/random && mkdir build/random
	VORTEX_RANDOM_FILES='$(CURDIR)/build/random' $(GO_TEST) -count 1 ./internal/test/property
	$(REFERENCE) compat/reference/random_tables.py build/random

# Debian's emulator, unpacked here so that it needs no root.
$(CURDIR)/build/qemu/usr/bin/qemu-aarch64-static:
	mkdir -p build/qemu/lists/partial
	cd build/qemu && apt="apt-get -qq -o Dir::State::Lists=$$PWD/lists -o Dir::Cache=$$PWD" && $$apt update && $$apt download qemu-user-static
	dpkg-deb --fsys-tarfile build/qemu/qemu-user-static_*.deb | tar -xC build/qemu ./usr/bin/qemu-aarch64-static

# Go fuses multiplications and additions on arm64, so the float encodings are at risk there too.
compat-arm64: $(QEMU)
	GOARCH=arm64 $(GO_TEST) -short -exec $(QEMU) $(KERNELS) ./plugins/encoding/alp ./plugins/encoding/alprd

# A launcher of the Python example, with the packages that it needs.
build/vortex-plugin-xor-python: examples/python/requirements.txt
	scripts/venv.sh build/xor-python -r $<
	printf '#!/bin/sh\nexec "%s" "%s"\n' '$(CURDIR)/build/xor-python/bin/python' '$(CURDIR)/examples/python/xor_plugin.py' > $@
	chmod +x $@

build/vortex-plugin-semver-python: build/vortex-plugin-xor-python
	sed s/xor_plugin.py/semver_plugin.py/ $< > $@
	chmod +x $@

XOR_CONVERT := build/vortex convert --force --schema 'dep_delay:f64?' fixtures/demo/flights.csv

build/fastavro/installed: Makefile
	scripts/venv.sh build/fastavro fastavro==1.14.0 cramjam==2.15.1
	touch $@

compat-plugins: build build/vortex-plugin-xor-python build/vortex-plugin-semver-python build/fastavro/installed
	build/fastavro/bin/python compat/reference/avro_files.py build/vortex build/vortex-plugin-avro
	build/vortex plugins check build/vortex-plugin-xor
	build/vortex plugins check build/vortex-plugin-xor-python
	$(XOR_CONVERT) build/xor-none.vortex
	$(XOR_CONVERT) build/xor-go.vortex --encoding dep_delay=example.xor --plugin build/vortex-plugin-xor
	$(XOR_CONVERT) build/xor-python.vortex --encoding dep_delay=example.xor --plugin build/vortex-plugin-xor-python
	$(XOR_CONVERT) build/xor-rust.vortex --encoding dep_delay=example.xor --plugin examples/wasm/xor.wasm
	cmp build/xor-go.vortex build/xor-python.vortex
	cmp build/xor-go.vortex build/xor-rust.vortex
	build/vortex cat build/xor-none.vortex --format csv > build/xor-none.csv
	build/vortex cat build/xor-python.vortex --format csv --plugin build/vortex-plugin-xor | cmp - build/xor-none.csv
	build/vortex cat build/xor-go.vortex --format csv --plugin build/vortex-plugin-xor-python | cmp - build/xor-none.csv
	VORTEX_PYTHON_PLUGIN='$(CURDIR)/build/vortex-plugin-xor-python' $(GO_TEST) -count 1 -run Python ./examples
	build/vortex plugins check build/vortex-plugin-semver-python
	printf 'name,version\na,1.10.0\nb,\nc,1.2.3\n' > build/versions.csv
	build/vortex convert --force build/versions.csv build/versions.vortex --schema 'version:semver?' --plugin build/vortex-plugin-semver-python
	build/vortex cat build/versions.vortex --format csv --plugin build/vortex-plugin-semver-python | cmp - build/versions.csv

compat-released: build build/vortex-plugin-xor-python
	for commit in $(RELEASED); do compat/released/check.sh $$commit || exit; done

fixtures: build
	python3 compat/reference/releases.py
	PYTHONPATH=compat/reference $(REFERENCE) fixtures/generate.py

build/bench/installed: compat/bench/requirements.txt
	scripts/venv.sh build/bench/python -r $<
	touch $@

bench: build build/bench/installed
	build/bench/python/bin/python compat/bench/race.py
	build/bench/python/bin/python compat/bench/lookups.py
	build/bench/python/bin/python compat/bench/group_and_sort.py
	build/bench/python/bin/python compat/bench/conversions.py
	cd compat/bench && go test -run '^$$' -bench .
	go test -run '^$$' -bench 'Kernel|AppendLists' -benchtime 100ms ./internal/kernel/... ./format/builder

fuzz:
	scripts/fuzz.sh

dist:
	scripts/dist.sh

cross:
	for target in windows/amd64 darwin/arm64 linux/386; do \
		GOOS=$${target%/*} GOARCH=$${target#*/} CGO_ENABLED=0 go build -gcflags='all=-N -l -dwarf=false' $(CORE) || exit; \
	done
	GOOS=wasip1 GOARCH=wasm go build -gcflags='all=-N -l -dwarf=false' ./plugins/wasm/guest

# What is too slow for CI.
release-check:
	$(GO_TEST) -race -short -timeout 30m ./plugins/remote/... ./plugins/wasm/... ./compat/blob ./compat/arrow
	$(GO_GUEST) -o build/xor-go.wasm ./examples/wasm/goguest
	VORTEX_GO_GUEST='$(CURDIR)/build/xor-go.wasm' $(GO_TEST) -count 1 -run GoEncoding ./plugins/wasm
	scripts/unchanged.sh $(MAKE) generate

build/flatc/bin/flatc:
	$(CONDA_INSTALL) '$(CURDIR)/build/flatc' flatbuffers=25.12.19

build/protoc/bin/protoc:
	$(CONDA_INSTALL) '$(CURDIR)/build/protoc' libprotobuf=7.35.1
	GOBIN='$(CURDIR)/$(@D)' go install google.golang.org/protobuf/cmd/protoc-gen-go

build/rust/bin/rustc:
	$(CONDA_INSTALL) '$(CURDIR)/build/rust' rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0

GENERATORS := PATH='$(CURDIR)/build/flatc/bin:$(CURDIR)/build/protoc/bin:$(CURDIR)/build/rust/bin':"$$PATH"

generate: build/flatc/bin/flatc build/protoc/bin/protoc build/rust/bin/rustc
	$(GENERATORS) go generate ./...
	cd examples/wasm && $(GENERATORS) rustc --edition 2024 --target wasm32-unknown-unknown --crate-type cdylib \
		-C opt-level=3 -C panic=abort -C lto -C strip=symbols -C link-arg=-zstack-size=16384 xor.rs && chmod -x xor.wasm

generated-check: build/flatc/bin/flatc
	$(GENERATORS) scripts/unchanged.sh go generate $(KERNELS) ./internal/codec/fb

clean:
	rm -rf build dist

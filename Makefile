# Everything that these targets make or install goes under build/, which git ignores.

GOLANGCI := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
PYTHON_TOOLS := ruff==0.14.0 mypy==1.18.2
# The root module, and those nested in it.
MODULES := $(shell find . -name go.mod -not -path './build/*' -not -path '*/testdata/*' -exec dirname {} \;)
REFERENCE := build/reference/0.97.0/bin/python

.PHONY: build demo test test-purego test-race lint compat compat-plugins fixtures bench generate clean

build:
	go build -o build/ ./cmd/...

demo: build
	build/vortex convert fixtures/demo/flights.csv build/flights.vortex --force
	build/vortex inspect build/flights.vortex
	build/vortex cat build/flights.vortex --columns carrier,flight,origin,dest,dep_delay,time_hour \
		--where "origin = 'JFK' AND dep_delay > 60" --limit 5
	build/vortex convert fixtures/demo/flights.csv build/flights.xor.vortex --force --schema 'dep_delay:f64?' \
		--plugin build/vortex-plugin-xor --encoding dep_delay=example.xor
	build/vortex cat build/flights.xor.vortex --plugin build/vortex-plugin-xor --columns carrier,flight,dep_delay --limit 3

test:
	go test ./...

test-purego:
	go test -tags purego ./...

test-race:
	go test -race -short ./reader ./writer

build/bin/golangci-lint: Makefile
	GOBIN=$(CURDIR)/build/bin go install $(GOLANGCI)

build/python/installed: Makefile
	python3 -m venv build/python
	build/python/bin/pip install --quiet --disable-pip-version-check $(PYTHON_TOOLS)
	touch $@

lint: build/bin/golangci-lint build/python/installed
	for module in $(MODULES); do (cd $$module && go vet ./... && $(CURDIR)/build/bin/golangci-lint run ./...) || exit 1; done
	build/python/bin/ruff check .
	build/python/bin/ruff format --check .
	build/python/bin/mypy

compat: build compat-plugins
	python3 compat/reference/releases.py
	$(REFERENCE) compat/reference/check.py

# A launcher of the Python example, with the packages that it needs.
build/vortex-plugin-xor-python: examples/python/requirements.txt
	python3 -m venv build/xor-python
	build/xor-python/bin/pip install --quiet --disable-pip-version-check -r $<
	printf '#!/bin/sh\nexec "%s" "%s"\n' '$(CURDIR)/build/xor-python/bin/python' '$(CURDIR)/examples/python/xor_plugin.py' > $@
	chmod +x $@

compat-plugins: build build/vortex-plugin-xor-python
	build/vortex plugins check build/vortex-plugin-xor
	build/vortex plugins check build/vortex-plugin-xor-python
	VORTEX_PYTHON_PLUGIN='$(CURDIR)/build/vortex-plugin-xor-python' go test -count 1 -run Python ./examples

fixtures: build
	python3 compat/reference/releases.py
	PYTHONPATH=compat/reference $(REFERENCE) fixtures/generate.py

build/bench/installed: compat/bench/requirements.txt
	python3 -m venv build/bench/python
	build/bench/python/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

bench: build build/bench/installed
	go build -tags purego -o build/vortex-purego ./cmd/vortex
	build/bench/python/bin/python compat/bench/race.py
	cd compat/bench && go test -run '^$$' -bench .
	go test -run '^$$' -bench 'Kernel|AppendLists' -benchtime 100ms ./internal/kernel/... ./format/builder

generate:
	go generate ./...

clean:
	rm -rf build dist

SHELL := bash

.PHONY: bench bench-server build dist test test-all test-race lint

build:
	go build -o bin/cairn ./cmd/cairn

# Writes release archives and SHA256SUMS. For only some: make dist PLATFORMS='linux/amd64 darwin/arm64'
DIST ?= dist
dist: SHELL := /bin/sh
dist:
	go run ./scripts/dist -out '$(DIST)' $(PLATFORMS)

# Needs only Go.
test:
	go test ./...

# Adds the tests against the real peers, providers and servers, which it installs. It skips the longest of those that test has run.
test-all: test
	tools=$$(scripts/tools peers) && eval "$$tools" && go test -tags peers -timeout 30m -skip '^(TestScripts|TestKilledAppliesLoseNothing)$$' ./... && go test -C test/clients ./...

# The programs that the tests build get the detector too. Release builds cannot have it.
test-race:
	tools=$$(scripts/tools peers) && eval "$$tools" && GOFLAGS="$$(go env GOFLAGS) -race" GORACE=atexit_sleep_ms=0 go test -tags peers -timeout 90m -skip '^(TestArchive|TestGoInstall)$$' ./...

# Takes about 25 minutes. For part of it: make bench BENCH='-only=paired'
bench: $(if $(BENCH),,bench-server)
	tools=$$(scripts/tools peers) && eval "$$tools" && go run ./scripts/bench $(BENCH)

# The server's pages, with 1,000 stacks and 50 clients.
bench-server:
	tools=$$(scripts/tools peers) && eval "$$tools" && go test -tags peers -run '^$$' -bench Pages -benchtime 5000x ./test/server

lint:
	go vet -tags peers ./...
	GOOS=windows go vet ./cmd/cairn
	GOOS=darwin go vet ./cmd/cairn
	tools=$$(scripts/tools lint) && eval "$$tools" && tsc -p internal/server/web && tsc -p sdk/typescript --noEmit --typeRoots "$$CAIRN_NODE/@types" && golangci-lint run --build-tags peers ./... && cd test/clients && golangci-lint run

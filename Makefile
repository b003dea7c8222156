MODULES := . bench integration pooliovet

# each runs a command in every module.
each = @set -e; for m in $(MODULES); do echo "$$m: $(1)"; (cd $$m && $(1)); done

LINT_VERSION := 2.12.2
LINT_HOME := $(CURDIR)/.cache/golangci-lint-$(LINT_VERSION)
GOLANGCI_LINT := $(LINT_HOME)/bin/golangci-lint

# Cached findings hold absolute paths. Those of another checkout would escape the rules in .golangci.yml.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/lint

POOLIOVET := $(CURDIR)/.cache/pooliovet

.PHONY: test race portable arm64 arm64-vectors systems versions toolchains vet lint soak fuzz bench

test:
	$(call each,go test ./...)

# The variants run fewer rounds, and leave go vet to "make vet": it would analyse the standard library anew for each.
VARIANT := go test -vet=off -short

# By default a program with the race detector sleeps for a second before it exits.
race:
	$(call each,GORACE=atexit_sleep_ms=0 $(VARIANT) -race ./...)

LIBRARY := . ./fanout ./jsonbuf ./httpbuf ./sse ./spool ./pooliotest ./internal/...

# The twins of the code that uses unsafe, assembly or system calls, and a 32-bit system.
portable:
	$(VARIANT) -tags purego $(LIBRARY)
	GOOS=linux GOARCH=386 $(VARIANT) $(LIBRARY)
	GOOS=linux GOARCH=386 go build ./...

# Under Debian's qemu-user. The go command, and the tests that start themselves again, find it by this name.
EMULATOR := $(CURDIR)/.cache/emulator/go_linux_arm64_exec
ON_ARM64 := PATH="$(dir $(EMULATOR)):$$PATH" GOOS=linux GOARCH=arm64 $(VARIANT)

arm64: $(EMULATOR)
	$(ON_ARM64) $(LIBRARY)

arm64-vectors: $(EMULATOR)
	$(ON_ARM64) ./internal/cpu ./internal/scan ./internal/jsontext ./jsonbuf

$(EMULATOR):
	mkdir -p $(@D) && emulator=$$(command -v qemu-aarch64) && ln -s $$emulator $@

# The programs are never run, so they are not optimised.
systems:
	@set -e; for system in windows/amd64 darwin/arm64 js/wasm; do echo "$$system"; \
		GOGC=400 GOOS=$${system%/*} GOARCH=$${system#*/} go build -gcflags='all=-N -l -dwarf=false' ./...; done

# The oldest Go that go.mod allows, and the newest.
OLDEST := GOTOOLCHAIN=go1.25.0
NEWEST := GOTOOLCHAIN=go1.27.3

versions:
	$(OLDEST) $(VARIANT) $(LIBRARY)
	$(NEWEST) $(VARIANT) $(LIBRARY)

toolchains:
	$(OLDEST) go version
	$(NEWEST) go version

vet:
	$(call each,go vet ./...)
	GOARCH=arm64 go vet ./internal/scan ./internal/jsontext
	cd pooliovet && go build -o $(POOLIOVET) .
	$(call each,go vet -vettool=$(POOLIOVET) ./...)

lint: $(GOLANGCI_LINT)
	$(call each,GOGC=400 $(GOLANGCI_LINT) run --config $(CURDIR)/.golangci.yml ./...)

# Compiling the linter takes two minutes, so conda-forge's build comes first.
$(GOLANGCI_LINT):
	command -v micromamba && micromamba create -q -y -p $(LINT_HOME) -c conda-forge golangci-lint=$(LINT_VERSION) || \
		GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

SOAK ?= 10m

soak:
	go test ./internal/soak -v -count=1 -timeout 0 -soak $(SOAK) -stream 720000000

# Each fuzz target runs for FUZZ.
FUZZ ?= 3m

fuzz:
	@set -e; for p in $$(go list ./...); do for f in $$(go test -list '^Fuzz' $$p | grep '^Fuzz'); do \
		echo "$$f"; go test $$p -run '^$$' -fuzz "^$$f$$" -fuzztime $(FUZZ) -fuzzminimizetime 10x; done; done

# "make bench ROWS='W1 P1'" measures only those rows.
bench:
	cd bench && go run . -write $(ROWS)
	$(if $(ROWS),,cd bench && $(NEWEST) go run . -write J U H3 A2 D3/JSON)

MODULES := . bench pooliovet

# each runs a command in every module.
each = @set -e; for m in $(MODULES); do echo "$$m: $(1)"; (cd $$m && $(1)); done

GOLANGCI_LINT := $(CURDIR)/.cache/golangci-lint-v2.15.0/golangci-lint

POOLIOVET := $(CURDIR)/.cache/pooliovet

.PHONY: test race portable versions vet lint soak fuzz bench

test:
	$(call each,go test ./...)

# This and the other variants leave go vet to "make vet", since it would analyse the standard library anew for each.
race:
	$(call each,go test -vet=off -race -short ./...)

LIBRARY := . ./fanout ./jsonbuf ./httpbuf ./pooliotest ./internal/...

# The twins of the code that uses unsafe, assembly or system calls, and other systems.
portable:
	go test -vet=off -tags purego $(LIBRARY)
	GOOS=linux GOARCH=386 go test -vet=off $(LIBRARY)
	@set -e; for system in linux/386 windows/amd64 darwin/arm64 js/wasm; do echo "$$system"; \
		GOOS=$${system%/*} GOARCH=$${system#*/} go build ./...; done

# The oldest Go that go.mod allows, and the newest.
versions:
	GOTOOLCHAIN=go1.25.0 go test -vet=off ./...
	GOTOOLCHAIN=go1.27.3 go test -vet=off ./...

vet:
	$(call each,go vet ./...)
	cd pooliovet && go build -o $(POOLIOVET) .
	$(call each,go vet -vettool=$(POOLIOVET) ./...)

lint: $(GOLANGCI_LINT)
	$(call each,$(GOLANGCI_LINT) run --config $(CURDIR)/.golangci.yml ./...)

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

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
	cd bench && go run . -write ../docs/performance.md $(ROWS)

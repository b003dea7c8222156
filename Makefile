MODULES := . bench pooliovet

# each runs a command in every module.
each = @set -e; for m in $(MODULES); do echo "$$m: $(1)"; (cd $$m && $(1)); done

GOLANGCI_LINT := $(CURDIR)/.cache/golangci-lint-v2.15.0/golangci-lint

POOLIOVET := $(CURDIR)/.cache/pooliovet

.PHONY: test race portable vet lint soak fuzz bench

test:
	$(call each,go test ./...)

race:
	$(call each,go test -race ./...)

# The twins of the code that uses unsafe, assembly or system calls, and other systems.
portable:
	go test -tags purego . ./internal/...
	GOOS=linux GOARCH=386 go vet ./...
	GOOS=windows GOARCH=amd64 go vet ./...
	GOOS=darwin GOARCH=arm64 go vet ./...
	GOOS=js GOARCH=wasm go vet ./...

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
		echo "$$f"; go test $$p -run '^$$' -fuzz "^$$f$$" -fuzztime $(FUZZ); done; done

# "make bench ROWS='W1 P1'" measures only those rows.
bench:
	cd bench && go run . -write ../docs/performance.md $(ROWS)

MODULES := . bench

# each runs a command in every module.
each = @set -e; for m in $(MODULES); do echo "$$m: $(1)"; (cd $$m && $(1)); done

GOLANGCI_LINT := $(CURDIR)/.cache/golangci-lint-v2.15.0/golangci-lint

.PHONY: test race portable vet lint bench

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

lint: $(GOLANGCI_LINT)
	$(call each,$(GOLANGCI_LINT) run --config $(CURDIR)/.golangci.yml ./...)

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# "make bench ROWS='W1 P1'" measures only those rows.
bench:
	cd bench && go run . -write ../docs/performance.md $(ROWS)

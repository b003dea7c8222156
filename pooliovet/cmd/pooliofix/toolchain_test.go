package main

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/poolio/poolio/pooliovet/internal/gocopy"
)

// skipped are the tests that a sound copy can fail.
var skipped = []string{
	"Alloc", "Malloc", // a checked pool allocates
	"^TestExhaustive$", "^TestSendDeadlock$", // a loaded machine can miss their deadlines
	"^TestCallDepth$", "^TestRecordSource$", "^TestJSONAndTextHandlers$/^Source$", // they expect the original import path
}

func TestGosOwnPackagesPassTheirTestsAfterTheFix(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds two tools and many test programs")
	}
	p := newProject(t, fstest.MapFS{}, "")
	check(t, gocopy.Copy(p.dir))
	before := p.files()
	p.must(tool, "-from", clone, "./...")
	after := p.files()
	var packages []string
	for name, text := range after {
		if pkg := path.Dir(name); text != before[name] && slices.Contains(gocopy.Packages, pkg) && !slices.Contains(packages, "./"+pkg) {
			packages = append(packages, "./"+pkg)
		}
	}
	if len(packages) < 15 || !strings.Contains(after["encoding/csv/reader.go"], "poolio.NewReaderSize") {
		t.Fatalf("it changed only %v, or not csv's reader", packages)
	}
	p.must(tool, "./...")
	p.wantFiles("in a second run", after)
	p.must(slices.Concat([]string{"go", "test", "-short", "-vet=off", "-ldflags=-s -w", "-skip=" + strings.Join(skipped, "|")}, packages)...)
	vet := filepath.Join(t.TempDir(), "pooliovet.exe")
	p.must("go", "build", "-C", filepath.Join(clone, "pooliovet"), "-o", vet)
	p.must(slices.Concat([]string{"go", "vet", "-vettool=" + vet}, packages)...)
}

package main

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/poolio/poolio/bench/internal/gocopy"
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
	tools, err := gocopy.BuildTools(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m, err := gocopy.New(t.TempDir(), gocopy.Packages)
	if err != nil {
		t.Fatal(err)
	}
	changed, err := m.Fix(tools)
	if err != nil {
		t.Fatal(err)
	}
	t.Log("changed:", changed)
	var packages []string
	for _, file := range changed {
		if pkg := path.Dir(file); slices.Contains(gocopy.Packages, pkg) && !slices.Contains(packages, "./"+pkg) {
			packages = append(packages, "./"+pkg)
		}
	}
	if len(packages) < 8 {
		t.Fatalf("it changed only %v", packages)
	}
	if again, err := m.Fix(tools); err != nil || len(again) > 0 {
		t.Errorf("a second run changed %v; error %v", again, err)
	}
	test := []string{"test", "-short", "-vet=off", "-ldflags=-s -w", "-skip=" + strings.Join(skipped, "|")}
	if _, err := m.Go([]string{"POOLIO_CHECKED=1"}, append(test, packages...)...); err != nil {
		t.Error(err)
	}
	if _, err := m.Go(nil, append([]string{"vet", "-vettool=" + tools.Vet}, packages...)...); err != nil {
		t.Error(err)
	}
}

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/poolio/poolio/pooliovet/internal/syntax"
)

// A function is one line of api.txt.
type function struct{ pkg, of, name, results string }

func exportedFunctions(t *testing.T) (list []function) {
	t.Helper()
	api, err := os.ReadFile("../api.txt")
	if err != nil {
		t.Fatal(err)
	}
	pattern := regexp.MustCompile(`(?m)^(\w+): func (?:\(\*?(\w+)\) )?(\w+)(?:\[.*?\])?\((?:[^()]|\([^()]*\))*\)(.*)$`)
	for _, m := range pattern.FindAllStringSubmatch(string(api), -1) {
		list = append(list, function{m[1], m[2], m[3], m[4]})
	}
	if want := strings.Count(string(api), ": func "); len(list) != want || want == 0 {
		t.Fatalf("understood %d of the %d functions in api.txt", len(list), want)
	}
	return list
}

func TestListsCoverTheAPI(t *testing.T) {
	const ordinaryMemory = "AppendTo Detach ReadBytes"
	// These hold nothing once they are read to their end.
	const withoutEnders = "Reader Scanner"
	for _, f := range exportedFunctions(t) {
		if f.pkg != "pooliotest" && !syntax.Among(module+"/"+f.pkg, strings.Join(libraries, " ")) && f.pkg != "poolio" {
			t.Errorf("%v: its package is not in libraries", f)
		}
		methods, lender := lenders[f.of]
		if lender && f.pkg == "poolio" && syntax.Among(f.name, methods.ends) == syntax.Among(f.name, methods.spares) {
			t.Errorf("%v must be in one of its type's ends and spares", f)
		}
		if f.of != "" && strings.Contains(f.results, "[]byte") && syntax.Among(f.name, methods.lends) == syntax.Among(f.name, ordinaryMemory) {
			t.Errorf("%v must be in its type's lends, or else return ordinary memory", f)
		}
		if (strings.Contains(f.results, "Closer") || strings.Contains(f.results, "func()")) && openers[f.pkg+"."+f.name] == "" {
			t.Errorf("%v is not in openers", f)
		}
		ending := syntax.Among(f.name, "Close CloseWithError Detach Flush Release Sync")
		// A Writer's Release drops its last bytes.
		if f.pkg == "poolio" && ending && !syntax.Among(f.name, enders[f.of]) && !syntax.Among(f.of, withoutEnders) && f.of+"."+f.name != "Writer.Release" {
			t.Errorf("%v is not in enders", f)
		}
	}
}

func TestListsNameOnlyTheAPI(t *testing.T) {
	known := map[string]bool{}
	for _, f := range exportedFunctions(t) {
		known[f.pkg+"."+f.name], known[f.pkg+"."+f.of+"."+f.name] = true, true
	}
	check := func(prefix, names string) {
		for name := range strings.FieldsSeq(names) {
			if !known[prefix+name] {
				t.Errorf("%s%s is not in api.txt", prefix, name)
			}
		}
	}
	for of, methods := range lenders {
		check("poolio."+of+".", methods.lends+" "+methods.ends+" "+methods.spares)
	}
	for of, names := range enders {
		check("poolio."+of+".", names)
	}
	for name := range openers {
		check("", name)
	}
}

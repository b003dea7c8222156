// Pooliofix moves a program from io, os, bufio and encoding/json to poolio, where that is safe and no slower.
//
//	go get github.com/poolio/poolio
//	go fix -fixtool=$(which pooliofix) ./...
//	go mod tidy
//
// With -diff it only shows the changes. With -left it only lists what it leaves, and why.
package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/poolio/poolio/pooliovet/internal/swap"
)

var listLeft = flag.Bool("left", false, "change nothing, and list the calls that are left alone and why")

func main() {
	unitchecker.Main(&analysis.Analyzer{
		Name: "pooliofix",
		Doc:  "swap calls of io, os, bufio and encoding/json for poolio's, where that is safe and no slower",
		Run:  run,
	})
}

func run(pass *analysis.Pass) (any, error) {
	plan, err := swap.NewPlan(pass)
	if err != nil {
		log.Fatal(err) // go fix does not show an analyzer's error
	}
	if *listLeft {
		for _, left := range plan.Left {
			fmt.Printf("%s: %s is left: %s\n", pass.Fset.Position(left.Pos), left.Call, left.Why)
		}
		return nil, nil
	}
	if len(plan.Edits) == 0 {
		return nil, nil
	}
	first := plan.Edits[0].Pos
	if flag.Lookup("diff").Value.String() != "true" {
		// Failing also keeps the go command from caching this run, which it would reuse after go.mod has changed.
		if err := checkRequired(filepath.Dir(pass.Fset.File(first).Name())); err != nil {
			log.Fatal(err)
		}
	}
	// One fix has all the edits, since a field and its constructors must change together.
	pass.Report(analysis.Diagnostic{
		Pos:            first,
		Message:        "this package can use poolio",
		SuggestedFixes: []analysis.SuggestedFix{{Message: "Use poolio", TextEdits: plan.Edits}},
	})
	return nil, nil
}

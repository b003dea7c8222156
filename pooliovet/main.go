// Pooliovet finds mistakes in the use of poolio.
//
//	pooliovet ./...
//	go vet -vettool=$(which pooliovet) ./...
//
// Run it with -help for what it reports.
package main

import "golang.org/x/tools/go/analysis/singlechecker"

func main() { singlechecker.Main(analyzer) }

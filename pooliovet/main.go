// Pooliovet finds mistakes in the use of poolio.
//
//	pooliovet ./...
//
// It also works as go vet's -vettool. Run it with -help for what it reports.
package main

import (
	"log"
	"os"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/poolio/poolio/pooliovet/internal/toolchain"
)

func main() {
	log.SetFlags(0)
	if !toolchain.IsUnit(os.Args) {
		if err := toolchain.Check(); err != nil {
			log.Fatal("pooliovet: ", err)
		}
	}
	singlechecker.Main(analyzer)
}

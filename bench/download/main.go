// Download measures examples/download beside the same tool on the standard library.
//
//	go run ./download [-rounds 9] [-files 50] [-largest 30000000] [-budget 50000000]
//
// Each fetches files of mixed sizes from a TLS server on loopback, and must print their checksums. The last column
// holds no body, which is enough when a checksum is all that is wanted. It needs Linux. Each turn is a new
// process. A ratio above 1 is in poolio's favour.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/contest"
	"github.com/poolio/poolio/bench/internal/traffic"
	"github.com/poolio/poolio/internal/measure"
)

const smallest = 10_000

type job struct {
	files           int
	largest, budget int64
}

func main() {
	var j job
	flag.IntVar(&j.files, "files", 50, "downloads in a turn")
	flag.Int64Var(&j.largest, "largest", 30e6, "the bytes of the largest file")
	flag.Int64Var(&j.budget, "budget", 50e6, "the bytes for all of a tool's downloads")
	contest.Main("download", func(dir string, rounds int) error {
		if j.files < 1 || j.largest < smallest || j.budget < j.largest {
			return errors.New("-files must be at least 1, -largest at least 10000, and -budget at least -largest")
		}
		return j.compare(dir, rounds)
	})
}

func (j job) compare(dir string, rounds int) error {
	ours, twin, err := child.BuildWithTwin(dir, "download")
	if err != nil {
		return err
	}
	cert, err := traffic.NewCertificate(dir)
	if err != nil {
		return err
	}
	env := []string{"SSL_CERT_FILE=" + cert.CertFile, "SSL_CERT_DIR=" + filepath.Join(dir, "none")}
	files, total := traffic.Mixed(j.files, smallest, float64(j.largest))
	for _, version := range traffic.Versions {
		server := httptest.NewUnstartedServer(http.HandlerFunc(serveFile))
		server.TLS, server.EnableHTTP2 = cert.Server, version == "HTTP/2"
		server.Config.ErrorLog = log.New(io.Discard, "", 0) // a tool may end during a spare connection's handshake
		server.StartTLS()
		defer server.Close()
		urls, want := describe(server.URL, files)
		list := filepath.Join(dir, "list")
		if err := os.WriteFile(list, []byte(urls), 0o600); err != nil {
			return err
		}
		side := func(name, program string, flags ...string) contest.Side {
			return contest.Tool(name, total/1e6, want, env, program, append(flags, "-budget", fmt.Sprint(j.budget), list)...)
		}
		title := fmt.Sprintf("%s to %s, a budget of %s, %s over TLS",
			measure.Size(smallest), measure.Size(float64(j.largest)), measure.Size(float64(j.budget)), version)
		table, err := contest.Table(title, "Megabytes", rounds, side("poolio", ours), side("`make`", twin),
			side("`io.ReadAll`", twin, "-way", "readall"), side("No body held", twin, "-way", "stream"))
		if err != nil {
			return err
		}
		fmt.Println(table)
	}
	return nil
}

// serveFile sends as many bytes as the path says.
func serveFile(w http.ResponseWriter, r *http.Request) {
	size, err := strconv.ParseInt(r.URL.Path[1:], 10, 64)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Length", fmt.Sprint(size))
	_, _ = io.Copy(w, traffic.Body{Size: size}.Open()) // the tool's checksum shows a failure
}

// describe returns the list of the files' URLs, and what a tool must print for it.
func describe(server string, files []traffic.Body) (list, output string) {
	var urls, lines strings.Builder
	for _, f := range files {
		hash := sha256.New()
		_, _ = io.Copy(hash, f.Open()) // neither can fail
		fmt.Fprintf(&urls, "%s/%d\n", server, f.Size)
		fmt.Fprintf(&lines, "%x  %d  %s/%d\n", hash.Sum(nil), f.Size, server, f.Size)
	}
	return urls.String(), lines.String()
}

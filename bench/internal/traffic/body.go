// Package traffic has the bodies and the certificates that whole programs are driven with.
package traffic

import (
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"sync"

	"github.com/poolio/poolio/internal/testio"
)

var noise = sync.OnceValue(func() []byte { return testio.Bytes(1_000_003) })

// A Body is random bytes that repeat, so that one of any size takes no memory.
type Body struct {
	Size   int64
	Digest string // what Upstream answers to it
}

// NewBody returns a body of a size.
func NewBody(size int64) Body {
	b := Body{Size: size}
	b.Digest = digestOf(b.Open())
	return b
}

// Mixed returns n bodies in a fixed, shuffled order, whose sizes are spread evenly on a logarithmic scale, and
// their bytes in all.
func Mixed(n int, least, most float64) (bodies []Body, total float64) {
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		size := math.Round(least * math.Pow(most/least, float64(i)/float64(max(n-1, 1))))
		bodies, total = append(bodies, NewBody(int64(size))), total+size
	}
	return bodies, total
}

// Open returns a reader of the bytes.
func (b Body) Open() io.Reader { return io.NewSectionReader(endless{}, 0, b.Size) }

type endless struct{}

func (endless) ReadAt(p []byte, offset int64) (n int, _ error) {
	for noise := noise(); n < len(p); {
		n += copy(p[n:], noise[(offset+int64(n))%int64(len(noise)):])
	}
	return n, nil
}

func digestOf(r io.Reader) string {
	sum := crc32.NewIEEE()
	n, err := io.Copy(sum, r)
	return fmt.Sprint(n, sum.Sum32(), err)
}

// Upstream reads every byte, and answers with their count and checksum.
func Upstream(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, digestOf(r.Body)) }

// Post sends b, and checks that it came whole to an Upstream.
func (b Body) Post(client *http.Client, url string) error {
	req, err := http.NewRequest(http.MethodPost, url, b.Open())
	if err != nil {
		return err
	}
	req.ContentLength = b.Size
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	if err == nil && string(reply) != b.Digest {
		err = fmt.Errorf("the reply is %s, %q, and not %q", resp.Status, reply, b.Digest)
	}
	return err
}

package left

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/textproto"
	"slices"
	"strings"
	"sync"
)

type (
	clashes struct {
		net.Conn
		*bufio.Writer
	}
	boxed     struct{ *bufio.Writer }
	peeked    struct{ *bufio.Reader }
	positions struct {
		out        *bufio.Writer
		a, b, c, d int
	}
	all []positions
)

func Embedded(c net.Conn, use func(io.Writer)) {
	_ = clashes{c, bufio.NewWriter(c)}            // left: Close of poolio's would clash
	use(boxed{bufio.NewWriter(c)})                // left: may find the Close
	peek(peeked{bufio.NewReader(c)})              // left: through an interface
	all{{out: bufio.NewWriter(c)}}[0].out.Flush() // left: other build tags
}

func peek(r interface{ Peek(int) ([]byte, error) }) { r.Peek(1) }

func Resets(r io.Reader, c net.Conn) {
	for b := bufio.NewReader(r); ; { // left: the very one
		b.Reset(c)
	}
}

func closeIfItCan(w io.Writer) {
	if closer, ok := w.(io.Closer); ok {
		closer.Close()
	}
}

var (
	mixed   sync.Pool
	Shared  sync.Pool
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }} // left: poolio.Checkout
)

func Assertions(c net.Conn) {
	closeIfItCan(bufio.NewWriter(c)) // left: type is examined
	mixed.Put(bufio.NewReader(c))    // left: from elsewhere
	mixed.Put(7)
	mixed.Get().(*bufio.Reader).ReadByte()
	Shared.Put(bufio.NewReader(c)) // left: sync.Pool that cannot be followed
}

func ByHand(c net.Conn) {
	textproto.NewConn(c) // left: httpbuf.ReadHead
	body := make([]byte, 9)
	io.ReadFull(c, body)       // left: Next
	json.NewDecoder(c).Token() // left: only tokens
}

func Lengths(c net.Conn) {
	for r := bufio.NewReader(strings.NewReader("")); ; { // left: past its length
		line, _, _ := r.ReadLine()
		c.Write(line[:len(line)+1])
	}
	for r := bufio.NewReader(c); ; { // left: half a line
		r.ReadLine()
	}
}

func ShortLine(c net.Conn) {
	for r := bufio.NewReader(c); ; { // left: past its length
		if line, _ := r.ReadSlice('\n'); len(line) > 2 {
			c.Write(line[:4])
		}
	}
}

func FailedPeek(c net.Conn) {
	for r := bufio.NewReader(c); ; { // left: past its length
		if head, err := r.Peek(4); err != nil {
			c.Write(head[:4])
		}
	}
}

type broker struct {
	in   *bufio.Reader
	args [][]byte
}

func (b *broker) publish(args [][]byte) string {
	b.in.Discard(4)
	return string(args[1])
}

func LateInAHelper(c net.Conn) {
	b := &broker{in: bufio.NewReader(c)} // left: later read
	line, _ := b.in.ReadSlice('\n')
	b.publish(bytes.Fields(line))
}

type skipper interface{ skip() }

type indirect struct{ source *bufio.Reader }

func (i indirect) skip() { i.source.ReadByte() }

func LateThroughAnInterface(c net.Conn, s skipper) string {
	i := indirect{bufio.NewReader(c)} // left: later read
	line, _ := i.source.ReadSlice('\n')
	s.skip()
	return string(line)
}

func LateThroughAClosure(c net.Conn, once *sync.Once) string {
	r := bufio.NewReader(c) // left: later read
	line, _ := r.ReadSlice('\n')
	once.Do(func() { r.ReadByte() })
	return string(line)
}

func LateInAStruct(c net.Conn) {
	for s := bufio.NewScanner(c); s.Scan(); { // left: later read
		var pair struct{ key, value []byte }
		pair.key = s.Bytes()
		s.Scan()
		c.Write(pair.key)
	}
}

func KeptElsewhere(c net.Conn, b *broker, out chan []byte) []byte {
	for s := bufio.NewScanner(c); s.Scan(); { // left: may be kept
		b.args = bytes.Fields(s.Bytes())
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: may be kept
		out <- s.Bytes()
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: may be kept
		return s.Bytes()
	}
	return nil
}

func ReadAgain(r io.Reader, v any) {
	json.NewDecoder(r).Decode(v) // left: read again
	io.ReadFull(r, nil)
}

type closing struct{}

func (closing) Read([]byte) (int, error) { return 0, io.EOF }

func (closing) WriteTo(w io.Writer) (int64, error) { return 0, w.(io.Closer).Close() }

var named = sync.Pool{New: func() (w any) { return }}

func HandedOn(c net.Conn) {
	w := bufio.NewWriter(c)       // left: type is examined
	io.Copy(w, closing{})         // left: one side
	named.Put(bufio.NewWriter(c)) // left: sync.Pool that cannot be followed
}

func each[T any](list []T, f func(T)) { f(list[0]) }

func LateThroughAGeneric(c net.Conn) string {
	r := bufio.NewReader(c) // left: later read
	line, _ := r.ReadSlice('\n')
	each([]parser{{}}, func(parser) { r.ReadByte() })
	return string(line)
}

type dropper interface{ drop() }

type bound struct{ from *bufio.Reader }

func (b bound) drop() { b.from.ReadByte() }

func LateThroughAMethodValue(c net.Conn, d dropper) string {
	b, drop := bound{bufio.NewReader(c)}, d.drop // left: later read
	line, _ := b.from.ReadSlice('\n')
	drop()
	return string(line)
}

func LateUnderALock(c net.Conn, mu *sync.Mutex) string {
	r := bufio.NewReader(c) // left: later read
	go func() {
		defer mu.Unlock()
		r.ReadByte()
	}()
	line, _ := r.ReadSlice('\n')
	mu.Lock()
	return string(line)
}

func more1[S ~[]byte](s S) S { return s[:len(s)+1] }

func Shallow(c net.Conn, rows [][][]byte) {
	for s := bufio.NewScanner(c); s.Scan(); { // left: may be kept
		rows[0] = slices.Clone(bytes.Fields(s.Bytes()))
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: past its length
		line := s.Bytes()
		c.Write(line[:len(line)-bytes.IndexByte(line, '#')])
	}
	for s := bufio.NewScanner(c); s.Scan(); { // left: past its length
		c.Write(more1(s.Bytes()))
	}
}

type handed struct{ source *bufio.Reader }

func (h handed) rest(done chan bool) {
	h.source.ReadByte()
	done <- true
}

func LateAfterAWait(c net.Conn, done chan bool) string {
	h := handed{bufio.NewReader(c)} // left: later read
	line, _ := h.source.ReadSlice('\n')
	go h.rest(done)
	<-done
	return string(line)
}

package conformance

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// A script is a source that gives each message in as few reads as it can, and then calls wait.
type script struct {
	messages [][]byte
	wait     func()
	reads    int
}

func (s *script) Read(p []byte) (int, error) {
	s.reads++
	if len(s.messages) == 0 {
		s.wait()
		return 0, io.EOF
	}
	n := copy(p, s.messages[0])
	s.messages[0] = s.messages[0][n:]
	if len(s.messages[0]) == 0 {
		s.messages = s.messages[1:]
	}
	return n, nil
}

// A duplex is a connection that can be given a script once its handshake is over.
type duplex struct {
	net.Conn
	io.ReadWriter
}

func (d *duplex) Read(p []byte) (int, error)  { return d.ReadWriter.Read(p) }
func (d *duplex) Write(p []byte) (int, error) { return d.ReadWriter.Write(p) }

// underTLS encrypts the messages of s, and returns a connection that reads them from it.
func (s *script) underTLS(t *testing.T) io.Reader {
	near, far := testio.Conns(t, "tcp")
	serverConfig, clientConfig := testio.TLSConfigs()
	serverConfig.DynamicRecordSizingDisabled = true
	in, out := &duplex{near, near}, &duplex{far, far}
	client, server := tls.Client(in, clientConfig), tls.Server(out, serverConfig)
	shaken := make(chan error)
	go func() { shaken <- server.Handshake() }()
	wantErr(t, errors.Join(client.Handshake(), <-shaken), nil)
	for i, message := range s.messages {
		var records bytes.Buffer
		out.ReadWriter = &records
		_, _ = server.Write(message)
		s.messages[i] = records.Bytes()
	}
	in.ReadWriter = struct {
		io.Reader
		io.Writer
	}{s, io.Discard}
	return client
}

// consumers each consume n bytes that end with the only line end. Those marked lend them.
var consumers = map[string]func(r *poolio.Reader, n int) error{
	"Take":            counted["Take"],
	"ReadRange":       counted["ReadRange"],
	"CopyN":           counted["CopyN"],
	"Read":            func(r *poolio.Reader, n int) error { return errOf(io.ReadFull(r, make([]byte, n))) },
	"ReadString":      func(r *poolio.Reader, _ int) error { return errOf(r.ReadString('\n')) },
	"ReadBytes":       func(r *poolio.Reader, _ int) error { return errOf(r.ReadBytes('\n')) },
	"SkipUntil":       func(r *poolio.Reader, _ int) error { return r.SkipUntil("\n") },
	"ReadByte":        after(1, func(r *poolio.Reader) error { return errOf(r.ReadByte()) }),
	"ReadRune":        after(1, func(r *poolio.Reader) error { _, _, err := r.ReadRune(); return err }),
	"ReadUvarint":     after(1, func(r *poolio.Reader) error { return errOf(r.ReadUvarint()) }),
	"ReadBE":          after(8, func(r *poolio.Reader) error { return errOf(r.ReadBE(8)) }),
	"Discard":         after(2, func(r *poolio.Reader) error { return errOf(r.Discard(2)) }),
	"lends Next":      counted["Next"],
	"lends ReadUntil": func(r *poolio.Reader, _ int) error { return errOf(r.ReadUntil("\n")) },
}

// after reads all but the last bytes, and leaves those to f.
func after(last int, f func(*poolio.Reader) error) func(*poolio.Reader, int) error {
	return func(r *poolio.Reader, n int) error {
		if _, err := io.ReadFull(r, make([]byte, n-last)); err != nil {
			return err
		}
		return f(r)
	}
}

// pastItsLoan hides from pooliovet a slice that a test keeps for too long on purpose.
var pastItsLoan = func(p []byte) []byte { return p }

func lineOf(n int) []byte { return append(bytes.Repeat([]byte("x"), n-1), '\n') }

func TestIdleReaderHoldsLittleAfterABurst(t *testing.T) {
	for name, consume := range consumers {
		for _, burst := range []int{64 * KiB, 200_000} {
			for waitsIn, open := range map[int64]func(*script, *testing.T) io.Reader{
				512:     (*script).underTLS,
				4 * KiB: func(s *script, _ *testing.T) io.Reader { return s },
			} {
				t.Run(fmt.Sprint(name, " in ", waitsIn), func(t *testing.T) {
					source := &script{messages: [][]byte{lineOf(burst), lineOf(40)}}
					r, p := newReader(t, open(source, t), poolio.PoolConfig{})
					for _, n := range []int{burst, 40} {
						wantErr(t, consume(r, n), nil)
						if !strings.HasPrefix(name, "lends") {
							wantInUse(t, p, 0)
						}
					}
					wantAtMost(t, "bytes held while parked", p.Stats().InUse, waitsIn)
					source.wait = func() { wantInUse(t, p, waitsIn) }
					wantErr(t, errOf(r.ReadByte()), io.EOF)
				})
			}
		}
	}
}

func TestConnectionParkedAfterAShortReplyHoldsASmallBlock(t *testing.T) {
	serverConfig, clientConfig := testio.TLSConfigs()
	for name, wrap := range map[string]func(near, far net.Conn) (net.Conn, net.Conn){
		"bare":    func(near, far net.Conn) (net.Conn, net.Conn) { return near, far },
		"wrapped": func(near, far net.Conn) (net.Conn, net.Conn) { return struct{ net.Conn }{near}, far },
		"TLS": func(near, far net.Conn) (net.Conn, net.Conn) {
			return tls.Client(near, clientConfig), tls.Server(far, serverConfig)
		},
	} {
		t.Run(name, func(t *testing.T) {
			near, far := wrap(testio.Conns(t, "tcp"))
			go func() {
				_, _ = far.Write(lineOf(MiB))
				_, _ = far.Read(make([]byte, 1))
				_, _ = far.Write([]byte("+OK\n"))
			}()
			r, p := newReader(t, near, poolio.PoolConfig{})
			wantErr(t, r.Skip(MiB), nil)
			_, _ = near.Write([]byte("?"))
			reply, _ := r.ReadSlice('\n')
			wantEqual(t, "reply", string(reply), "+OK\n")
			wantAtMost(t, "bytes held", p.Stats().InUse, map[string]int64{"bare": 512, "wrapped": 4 * KiB, "TLS": 512}[name])
		})
	}
}

func TestPacketsBehindAWrapperAreNotCutByWaiting(t *testing.T) {
	for _, hide := range []func(net.Conn) io.Reader{
		func(c net.Conn) io.Reader { return struct{ net.Conn }{c} },
		func(c net.Conn) io.Reader { return struct{ io.Reader }{c} },
	} {
		from, to := testio.UDP(t)
		r, _ := newReader(t, hide(to), poolio.PoolConfig{})
		for _, n := range []int{10, 1400, 10, 4096, 4096, 10, 4096, 1400} {
			_, _ = from.Write(testio.Bytes(n))
			got, err := r.Next(n)
			wantErr(t, err, nil)
			wantBytes(t, got, testio.Bytes(n))
		}
	}
}

func TestReadOfAKnownLengthDoesNotTakePacketsForAStream(t *testing.T) {
	from, to := testio.UDP(t)
	r, _ := newReader(t, struct{ net.Conn }{to}, poolio.PoolConfig{})
	_, _ = from.Write(make([]byte, 8*KiB))
	wantErr(t, errOf(io.ReadFull(r, make([]byte, 8*KiB))), nil)
	_, _ = from.Write(make([]byte, 1400))
	wantErr(t, errOf(r.Peek(1)), nil)
	wantEqual(t, "Buffered", r.Buffered(), 1400)
}

func TestWrapperStillGivesWholeMessages(t *testing.T) {
	messages := func() *script { return &script{messages: [][]byte{lineOf(10), lineOf(1000), lineOf(1000)}} }
	r, p := newReader(t, messages(), poolio.PoolConfig{})
	sized := poolio.NewReaderSize(messages(), 4*KiB, poolio.WithPool(p))
	defer sized.Release()
	for _, want := range []int{10, 1000, 1000} {
		n, _ := r.Read(make([]byte, 2*KiB))
		wantEqual(t, "one Read", n, want)
		_, _ = sized.Peek(1)
		wantEqual(t, "what NewReaderSize buffers", sized.Buffered(), want)
		_, _ = sized.Discard(want)
	}
}

func TestSkipAfterAHeaderGivesTheBlockBack(t *testing.T) {
	r, p := newReader(t, &script{messages: [][]byte{lineOf(1000)}}, poolio.PoolConfig{})
	wantErr(t, errOf(r.ReadBE(4)), nil)
	wantErr(t, r.Skip(996), nil)
	wantInUse(t, p, 0)
}

func TestLineOutlastsTheByteThatDrainsTheReader(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Zero: true})
	r := poolio.NewReader(&script{messages: [][]byte{[]byte("mine\r\n")}}, poolio.WithPool(p))
	defer r.Release()
	line, _ := r.ReadSlice('\r')
	line = pastItsLoan(line)
	_, _ = r.ReadByte()
	wantEqual(t, "line", string(line), "mine\r")
}

func TestFailedWriteCanBeTriedAgainFromAvailableBuffer(t *testing.T) {
	sink := &testio.Sink{Room: 1}
	w := poolio.NewWriter(sink, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
	_, _ = w.WriteString("a ")
	wantErr(t, w.Flush(), testio.ErrBroken)
	room := pastItsLoan(append(w.AvailableBuffer(), "mine"...))
	n, _ := w.Write(room)
	sink.Room = 0
	w.Resume()
	_, _ = w.Write(room[n:])
	wantErr(t, w.Close(), nil)
	wantEqual(t, "bytes", string(sink.Data), "a mine")
}

func TestBulkIsNotReadInWaitingRooms(t *testing.T) {
	source := &script{messages: [][]byte{lineOf(10), lineOf(100 * 64 * KiB)}}
	r, _ := newReader(t, source, poolio.PoolConfig{})
	wantErr(t, r.Skip(10+100*64*KiB), nil)
	wantAtMost(t, "reads", source.reads, 205)

	source = &script{messages: [][]byte{lineOf(1000 * 1000)}}
	r.Reset(source)
	for range 1000 {
		wantErr(t, errOf(io.ReadFull(r, make([]byte, 1000))), nil)
	}
	wantAtMost(t, "reads for short copies", source.reads, 36)
}

func TestShortReplyThroughAvailableBufferHoldsASmallBlock(t *testing.T) {
	p, sink := checkedPool(t, poolio.PoolConfig{}), new(testio.Sink)
	w := poolio.NewWriter(sink, poolio.WithPool(p))
	for range 3 {
		for _, part := range []string{"$2\r\n", "ok"} {
			room := w.AvailableBuffer()
			wantEqual(t, "capacity", cap(room), w.Available())
			_, _ = w.Write(append(room, part...))
			wantInUse(t, p, 4*KiB)
		}
		wantErr(t, w.Flush(), nil)
		wantInUse(t, p, 0)
	}

	wantErr(t, w.Close(), nil)
	wantEqual(t, "bytes", string(sink.Data), strings.Repeat("$2\r\nok", 3))
}

func TestWritersFiguresAgreeAtEveryMoment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for largest, sink := range map[int]io.Writer{4 * KiB: nowhere, 64 * KiB: testio.File(t, nil)} {
		w := poolio.NewWriter(sink, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
		wantEqual(t, "the first size", w.Size(), 4*KiB)
		for range 300 {
			size, room := w.Size(), w.AvailableBuffer()
			wantEqual(t, "figures", [3]int{w.Size(), w.Available(), w.Buffered()}, [3]int{size, cap(room), size - cap(room)})
			_, _ = w.Write(append(room, make([]byte, random.IntN(1<<random.IntN(15)))...))
			if random.IntN(20) == 0 {
				wantErr(t, w.Flush(), nil)
			}
		}
		wantEqual(t, "the last size", w.Size(), largest)
		wantErr(t, w.Close(), nil)
	}
}

// Programs on bufio take a checksum of the slice after they have written it, or write it in parts.
func TestAvailableBufferKeepsItsBytesThroughWrite(t *testing.T) {
	sink := new(testio.Sink)
	w := poolio.NewWriter(sink, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
	room := pastItsLoan(append(w.AvailableBuffer(), "head, tail"...))
	_, _ = w.Write(room[:4])
	_, _ = w.Write(room[4:])
	wantErr(t, w.Close(), nil)
	wantEqual(t, "bytes", string(sink.Data), "head, tail")
}

func TestRelayPassesRecordsOnWhole(t *testing.T) {
	const records = 50
	for name, relay := range map[string]func(*poolio.Reader, io.Writer){
		"WriteTo": func(r *poolio.Reader, w io.Writer) {
			r.BeforeRead(func() error { return nil }) // so that it does the copying itself
			_, _ = r.WriteTo(w)
		},
		"CopyN": func(r *poolio.Reader, w io.Writer) { _, _ = r.CopyN(w, records*16*KiB) },
	} {
		source, sink := &script{wait: func() {}}, new(testio.Sink)
		for range records {
			source.messages = append(source.messages, lineOf(16*KiB))
		}
		r, _ := newReader(t, source.underTLS(t), poolio.PoolConfig{})
		buffered := poolio.NewWriterSize(sink, 1) // which takes writes of any length, and passes them on
		relay(r, buffered)
		wantErr(t, buffered.Flush(), nil)
		wantEqual(t, "bytes of "+name, len(sink.Data), records*16*KiB)
		wantAtMost(t, "writes of "+name, len(sink.Writes), records+3)
	}
}

// The server notes something and replies, and the client looks at the note once it has the reply.
// Only the race detector can fail this, as it does not with bufio.
func TestGatheredReplyOrdersMemory(t *testing.T) {
	near, far := testio.Conns(t, "tcp")
	note, payload := 0, make([]byte, 100*KiB)
	go func() {
		w := poolio.NewWriter(far)
		_, _ = w.WriteString("head")
		note = 1
		_, _ = w.Write(payload)
		_ = w.Close()
	}()
	_, err := bufio.NewReader(near).Discard(len("head") + len(payload))
	wantErr(t, err, nil)
	wantEqual(t, "note", note, 1)
}

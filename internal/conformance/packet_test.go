//go:build linux

package conformance

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func unixPair(t *testing.T, kind int) (near, far net.Conn) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, kind, 0)
	wantErr(t, err, nil)
	var conns [2]net.Conn
	for i, fd := range pair {
		f := os.NewFile(uintptr(fd), "socket")
		conns[i], err = net.FileConn(f)
		wantErr(t, err, nil)
		_ = f.Close()
		_ = conns[i].SetDeadline(time.Now().Add(time.Minute))
		t.Cleanup(func() { _ = conns[i].Close() })
	}
	return conns[0], conns[1]
}

func eachPacketSocket(t *testing.T, test func(t *testing.T, from, to net.Conn)) {
	type embedded struct{ *net.UDPConn }
	for name, open := range map[string]func(*testing.T) (from, to net.Conn){
		"udp":        func(t *testing.T) (from, to net.Conn) { return testio.UDP(t) },
		"unixgram":   func(t *testing.T) (from, to net.Conn) { return unixPair(t, syscall.SOCK_DGRAM) },
		"unixpacket": func(t *testing.T) (from, to net.Conn) { return unixPair(t, syscall.SOCK_SEQPACKET) },
		"wrapper": func(t *testing.T) (net.Conn, net.Conn) {
			from, to := testio.UDP(t)
			return embedded{from}, embedded{to}
		},
	} {
		t.Run(name, func(t *testing.T) {
			from, to := open(t)
			test(t, from, to)
		})
	}
}

func nextPacket(t *testing.T, conn net.Conn) []byte {
	t.Helper()
	p := make([]byte, 128*KiB)
	n, err := conn.Read(p)
	wantErr(t, err, nil)
	return p[:n]
}

func TestReaderCutsNoPacketThatFitsItsSize(t *testing.T) {
	eachPacketSocket(t, func(t *testing.T, from, to net.Conn) {
		for _, c := range []struct{ size, packet int }{{0, 1316}, {0, 40_000}, {1500, 1316}, {4 * KiB, 3000}} {
			for _, item := range []int{c.packet, c.packet / 3, 2*c.packet + 1} { // items need not end where packets do
				data := testio.Bytes(12 * c.packet)
				r := poolio.NewReader(to, poolio.WithPool(pooliotest.NewPool(t)))
				if c.size > 0 {
					r = poolio.NewReaderSize(to, c.size)
				}
				unsent := data
				r.BeforeRead(func() error {
					_, err := from.Write(unsent[:c.packet])
					unsent = unsent[c.packet:]
					return err
				})
				for i := 0; (i+1)*item <= len(data); i++ {
					got := make([]byte, item)
					switch i % 3 {
					case 0:
						v, _ := r.Take(item)
						defer v.Release()
						got = v.Bytes()
					case 1:
						got, _ = r.Next(item)
					default:
						_, _ = io.ReadFull(r, got)
					}
					wantBytes(t, got, data[i*item:][:item])
				}
				r.Release()
			}
		}
	})
}

func TestCopiesCutNoPacket(t *testing.T) {
	data := testio.Bytes(90_000)
	for name, copyAll := range map[string]func(*bytes.Buffer, io.Reader){
		"Copy":    func(dst *bytes.Buffer, src io.Reader) { _, _ = poolio.Copy(dst, src) },
		"WriteTo": func(dst *bytes.Buffer, src io.Reader) { _, _ = poolio.NewReader(src).WriteTo(dst) },
		"a small outer Reader": func(dst *bytes.Buffer, src io.Reader) {
			_, _ = poolio.NewReaderSize(poolio.NewReader(src), 512, poolio.WithLimit(1)).WriteTo(dst)
		},
		"Writer": func(dst *bytes.Buffer, src io.Reader) {
			w := poolio.NewWriter(dst)
			_, _ = w.ReadFrom(src)
			_ = w.Close()
		},
	} {
		from, to := unixPair(t, syscall.SOCK_SEQPACKET)
		for packet := range slices.Chunk(data, 30_000) {
			_, _ = from.Write(packet)
		}
		_ = from.Close()
		var got bytes.Buffer
		copyAll(&got, to)
		wantEqual(t, "all came through "+name, bytes.Equal(got.Bytes(), data), true)
	}
}

func TestTakeOfWholePacketsBehindAWrapper(t *testing.T) {
	from, to := testio.UDP(t)
	data := testio.Bytes(3 * 1400)
	for packet := range slices.Chunk(data, 1400) {
		_, _ = from.Write(packet)
	}
	_ = to.SetDeadline(time.Now().Add(5 * time.Second))
	r, _ := newReader(t, struct{ net.Conn }{to}, poolio.PoolConfig{})
	v, _ := r.Take(len(data))
	defer v.Release()
	wantBytes(t, v.Bytes(), data)
}

func TestWholeReadsCutNoPacket(t *testing.T) {
	data := testio.Bytes(200_000)
	eachRead(t, func(t *testing.T, w wholeRead, pool poolio.Option) {
		from, to := unixPair(t, syscall.SOCK_SEQPACKET)
		go func() {
			for at := 0; at < len(data); at += 40_000 {
				_, _ = from.Write(data[at:][:40_000])
			}
			_ = from.Close()
		}()
		got, err := w.read(to, pool, poolio.WithSizeHint(100_000))
		wantErr(t, err, nil)
		wantBytes(t, got, data)
	})
}

func TestAWriteIsOnePacket(t *testing.T) {
	data := testio.Bytes(50_000)
	eachPacketSocket(t, func(t *testing.T, from, to net.Conn) {
		for _, blockSize := range []int{32, 20_000} { // more pieces than one writev takes, and a few large ones
			v := viewIn(t, poolio.NewPool(poolio.PoolConfig{BlockSize: blockSize}), data)
			defer v.Release()
			for name, write := range map[string]func() error{
				"View":       func() error { return errOf(v.WriteTo(from)) },
				"its Reader": func() error { return errOf(v.NewReader().WriteTo(from)) },
				"Buffer": func() error {
					var b poolio.Buffer
					_, _ = b.WriteView(v)
					return errOf(b.WriteTo(from))
				},
				"Writer": func() error {
					w := poolio.NewWriterSize(from, 4*KiB)
					_, _ = w.WriteView(v)
					return w.Close()
				},
			} {
				wantErr(t, write(), nil)
				wantEqual(t, fmt.Sprint("the packet of a ", name), bytes.Equal(nextPacket(t, to), data), true)
			}
		}
	})
}

func TestCopiesMakeNoPacketTooLong(t *testing.T) {
	data := testio.Bytes(100 * KiB)
	for name, copyAll := range map[string]func(dst net.Conn, src io.Reader) error{
		"Copy":              func(dst net.Conn, src io.Reader) error { return errOf(poolio.Copy(dst, src)) },
		"Copy to a wrapper": func(dst net.Conn, src io.Reader) error { return errOf(poolio.Copy(struct{ io.Writer }{dst}, src)) },
		"WriteTo": func(dst net.Conn, src io.Reader) error {
			r := poolio.NewReader(src)
			_, _ = r.Peek(64 * KiB)
			return errOf(r.WriteTo(dst))
		},
		"CopyN": func(dst net.Conn, src io.Reader) error {
			r := poolio.NewReaderSize(src, 64*KiB)
			defer r.Release()
			return errOf(r.CopyN(dst, int64(len(data))))
		},
		"Writer": func(dst net.Conn, src io.Reader) error {
			w := poolio.NewWriter(dst)
			_, _ = w.ReadFrom(src)
			return w.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			from, to := testio.UDP(t)
			wantErr(t, copyAll(from, testio.File(t, data)), nil)
			var got []byte
			for len(got) < len(data) {
				got = append(got, nextPacket(t, to)...)
			}
			wantBytes(t, got, data)
		})
	}
}

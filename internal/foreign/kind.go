// Package foreign is the only part of the library that asks what type a reader or a writer is, or calls one.
//
// It never guesses. A source or a sink is of a type in this file, or it is unknown and gets what the standard
// library would give it:
//
//	                      known                  unknown
//	room for a read       whatever is quickest   what bufio or io.Copy would offer
//	what the room holds   anything               zeros, or this holder's own bytes
//	writes                gathered, or large     no larger than bufio or io.Copy would make
//	after an error        the block is reused    the call may still be running, so its memory is abandoned
package foreign

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"reflect"
	"strings"
	"syscall"
	"time"

	"github.com/poolio/poolio/internal/socket"
)

// A Kind is what is known about a reader or a writer.
type Kind uint8

// The kinds. A wrapper that embeds one of these types is not of its kind, since its methods may be its own.
const (
	Unknown  Kind = iota
	Buffered      // a reader or a writer of bufio's or poolio's, which may pass a slice on to unknown code
	Messages      // like Packets, but its code is not known to be done with a slice when it returns

	Packets // each call is one packet, and a read drops whatever does not fit

	File
	TCP
	UnixStream
	TLS
	Memory // as a source, it knows its Len, and gives it all to one Read
	Own    // any other of poolio's that only copies
)

// Trusted reports whether a call writes the bytes that it counts, looks at no others, and is over when it returns.
func (k Kind) Trusted() bool { return k >= Packets }

// Stream reports whether the length of each read or write is known not to matter.
func (k Kind) Stream() bool { return k >= File }

// Socket reports whether package socket can serve it.
func (k Kind) Socket() bool { return k == TCP || k == UnixStream }

// KeepsBounds reports whether each read or write is one message.
func (k Kind) KeepsBounds() bool { return k == Packets || k == Messages }

const module = "github.com/poolio/poolio"

// kindOf takes a reader or a writer. Types that this package must not import are told by name: net and
// crypto/tls would make every program larger, and net would make it dynamically linked.
func kindOf(end any) Kind {
	switch end.(type) {
	case *os.File:
		return File
	case *bytes.Reader, *strings.Reader, *bytes.Buffer, *strings.Builder:
		return Memory
	case *bufio.Reader, *bufio.Writer:
		return Buffered
	case *Opened, *Keeper:
		return Own
	case io.Closer, interface{ Release() }: // as each of the named types is; asking for the name takes longer
	default:
		return Unknown
	}
	t := reflect.TypeOf(end)
	kind, path := byName(t.String())
	switch {
	case kind == Unknown || t.Elem().PkgPath() != path:
		return wrapperKind(end)
	case kind == UnixStream && (reflect.ValueOf(end).IsNil() || !socket.IsStream(end.(syscall.Conn))):
		return Packets
	}
	return kind
}

func byName(name string) (kind Kind, path string) {
	switch name {
	case "*net.TCPConn":
		return TCP, "net"
	case "*net.UnixConn":
		return UnixStream, "net"
	case "*net.UDPConn", "*net.IPConn":
		return Packets, "net"
	case "*tls.Conn":
		return TLS, "crypto/tls"
	case "*poolio.Buffer":
		return Memory, module
	case "*poolio.Reader", "*poolio.Writer":
		return Buffered, module
	case "*poolio.PipeReader", "*poolio.PipeWriter":
		return Own, module
	case "*spool.Buffer":
		return Own, module + "/spool"
	case "*poolio.BatchWriter":
		return Messages, module
	case "*fanout.Hub":
		return Messages, module + "/fanout"
	}
	return Unknown, ""
}

// wrapperKind finds a net.PacketConn, which says that it has packets by a ReadFrom with an address. A wrapper
// that embeds a Unix stream has that method too.
func wrapperKind(end any) Kind {
	if _, ok := end.(interface{ SetReadDeadline(time.Time) error }); !ok {
		return Unknown
	}
	if _, ok := end.(io.ReaderFrom); ok || !reflect.ValueOf(end).MethodByName("ReadFrom").IsValid() {
		return Unknown
	}
	if conn, ok := end.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil && socket.RawIsStream(raw) {
			return Unknown
		}
	}
	return Messages
}

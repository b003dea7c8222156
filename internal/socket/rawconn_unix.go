//go:build unix && !purego

package socket

import (
	"errors"
	"net"
	"os"
	"reflect"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// rawOf is conn.SyscallConn without its allocation, which View.WriteTo would pay at every call.
//
// A connection of package net and its RawConn are each one pointer to the same descriptor, under two
// types. So the connection can stand in for the RawConn. That is checked on the first one, and where it
// does not hold, SyscallConn is called every time.
func rawOf(conn net.Conn) syscall.RawConn {
	if known := rawType.Load(); known != nil {
		raw := *known
		(*interfaceValue)(unsafe.Pointer(&raw)).pointer = (*interfaceValue)(unsafe.Pointer(&conn)).pointer
		return raw
	}
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return invalidConn{err}
	}
	t := reflect.TypeOf(raw)
	if fd := onlyPointer(t); fd != nil && fd == onlyPointer(reflect.TypeFor[*net.TCPConn]()) && fd == onlyPointer(reflect.TypeFor[*net.UnixConn]()) {
		empty := reflect.Zero(t).Interface().(syscall.RawConn)
		rawType.Store(&empty)
	}
	return raw
}

// rawType is a nil pointer of the type that SyscallConn returns.
var rawType atomic.Pointer[syscall.RawConn]

// An interfaceValue is how an interface holds a pointer.
type interfaceValue struct{ _, pointer unsafe.Pointer }

// onlyPointer returns the type of the pointer that is all of the struct that t points to, or else nil.
func onlyPointer(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Pointer {
		return nil
	}
	for t = t.Elem(); t.Kind() == reflect.Struct && t.NumField() == 1; {
		t = t.Field(0).Type
	}
	if t.Kind() != reflect.Pointer {
		return nil
	}
	return t
}

// An invalidConn stands for the RawConn of a connection that was never opened.
type invalidConn struct{ err error }

func (c invalidConn) Control(func(uintptr)) error    { return c.err }
func (c invalidConn) Read(func(uintptr) bool) error  { return c.err }
func (c invalidConn) Write(func(uintptr) bool) error { return c.err }

// opError returns the error that conn's own method would. Either the RawConn was interrupted, by a
// deadline or Close, or else the system call failed.
func opError(conn net.Conn, op string, interrupted, failed error) error {
	if interrupted == nil {
		return &net.OpError{
			Op: op, Net: network(conn), Source: conn.LocalAddr(), Addr: conn.RemoteAddr(),
			Err: os.NewSyscallError(op, failed),
		}
	}
	if e := new(net.OpError); errors.As(interrupted, &e) {
		e.Op = op
	}
	return interrupted
}

// network returns the name that conn was dialled with, such as "tcp4". Only the RawConn tells it, in a
// type that no other package can name.
func network(conn net.Conn) string {
	if m := reflect.ValueOf(rawOf(conn)).MethodByName("Network"); m.IsValid() && m.Type().NumIn() == 0 && m.Type().NumOut() == 1 {
		return m.Call(nil)[0].String()
	}
	if _, ok := conn.(*net.UnixConn); ok {
		return "unix"
	}
	return "tcp"
}

// Package bufio is poolio under bufio's names, with the few more that Go's tests of bufio use.
package bufio

import (
	"bufio"
	"unicode"

	"github.com/poolio/poolio"
)

type (
	Reader     = poolio.Reader
	Writer     = poolio.Writer
	ReadWriter = poolio.ReadWriter
	Scanner    = poolio.Scanner
	SplitFunc  = bufio.SplitFunc
)

const MaxScanTokenSize = bufio.MaxScanTokenSize

var (
	ErrAdvanceTooFar     = bufio.ErrAdvanceTooFar
	ErrBadReadCount      = bufio.ErrBadReadCount
	ErrBufferFull        = bufio.ErrBufferFull
	ErrFinalToken        = bufio.ErrFinalToken
	ErrInvalidUnreadByte = bufio.ErrInvalidUnreadByte
	ErrInvalidUnreadRune = bufio.ErrInvalidUnreadRune
	ErrNegativeAdvance   = bufio.ErrNegativeAdvance
	ErrNegativeCount     = bufio.ErrNegativeCount
	ErrTooLong           = bufio.ErrTooLong

	ScanBytes = bufio.ScanBytes
	ScanLines = bufio.ScanLines
	ScanRunes = bufio.ScanRunes
	ScanWords = bufio.ScanWords

	NewReader     = poolio.NewReader
	NewReaderSize = poolio.NewReaderSize
	NewWriter     = poolio.NewWriter
	NewWriterSize = poolio.NewWriterSize
	NewReadWriter = poolio.NewReadWriter
	NewScanner    = poolio.NewScanner
)

// bufio has one default size, and poolio has two.
const (
	DefaultReaderSize = 64 << 10
	DefaultBufSize    = 4 << 10 // a Writer's
)

// IsSpace only lets the skipped TestSpace compile.
var IsSpace = unicode.IsSpace

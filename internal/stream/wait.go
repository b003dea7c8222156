package stream

import (
	"context"
	"io"
	"os"

	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// This file has the whole reads that first wait for their share of the budget. The pool has one.

// ReadViewInTurn is ReadView after the wait.
func ReadViewInTurn(ctx context.Context, r io.Reader, isBuffer bool, o option.Settings) (mem.Handle, error) {
	var in wholeRead
	if err := in.await(ctx, r, isBuffer, o); err != nil {
		return mem.Handle{}, err
	}
	defer in.share.End()
	return in.gatherView(nil, nil)
}

// AppendAllInTurn is AppendAll after the wait.
func AppendAllInTurn(ctx context.Context, dst []byte, r io.Reader, isBuffer bool, o option.Settings) ([]byte, error) {
	var in wholeRead
	if err := in.await(ctx, r, isBuffer, o); err != nil {
		return dst, err
	}
	return in.appendRest(dst, nil, nil)
}

// await opens the read, and gets its share.
func (in *wholeRead) await(ctx context.Context, r io.Reader, isBuffer bool, o option.Settings) (err error) {
	in.open(r, kindOf(r), o)
	in.measure(isBuffer)
	if f, ok := r.(*os.File); ok {
		in.examine(f)
	}
	in.owed = min(in.limit, in.pool.Budget())
	if in.size >= 0 {
		in.owed = min(in.size, in.limit)
	}
	if err := in.pool.CanEverHold(in.owed); err != nil {
		return err
	}
	in.owed = max(in.owed, 1)
	need, least := in.owed, minRead
	switch in.kind {
	case osFile:
		least = mem.SmallSize
	case packets: // up to half of each block stays empty, so that every read has room for a packet
		block := 2 * int64(in.leastRoom())
		need = min(min(need/(block/2)+1, option.NoLimit/block)*block, in.pool.Budget())
	}
	in.share, err = in.pool.AwaitShare(ctx, need, least)
	return err
}

// examine notes the size of a regular file. That and a pipe lose nothing to a short read, so they are read
// like any stream, which fills each block of the share to its end.
func (in *wholeRead) examine(f *os.File) {
	if left := bytesLeft(f); left > 0 { // the files of /proc claim none
		in.kind, in.size = unknown, left
	} else if info, err := f.Stat(); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		in.kind = unknown
	}
}

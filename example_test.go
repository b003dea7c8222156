package poolio_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/poolio/poolio"
)

// Before: each body is allocated, several times over, and a long one is cut in silence.
func echoBefore(w io.Writer, body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, 1<<20))
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// After: nothing is allocated.
func echo(w io.Writer, body io.Reader) error {
	v, err := poolio.ReadView(body, poolio.WithLimit(1<<20))
	if err != nil {
		return err // ErrTooLarge, or the body's own error
	}
	defer v.Release() // releasing twice, or never, corrupts nothing

	_, err = v.WriteTo(w)
	return err
}

func Example() {
	if err := errors.Join(echoBefore(os.Stdout, strings.NewReader("hello ")), echo(os.Stdout, strings.NewReader("again"))); err != nil {
		log.Fatal(err)
	}
	// Output: hello again
}

func ExampleOption() {
	data, err := poolio.ReadAll(strings.NewReader("0123456789"), poolio.WithLimit(4))
	fmt.Println(string(data), errors.Is(err, poolio.ErrTooLarge))
	fmt.Println(err)
	// Output:
	// 01234 true
	// poolio: too large: more than the limit of 4 bytes
}

func ExampleAppendAll() {
	buf := make([]byte, 0, 4096)
	for _, text := range []string{"first", "second"} {
		var err error
		buf, err = poolio.AppendAll(buf[:0], strings.NewReader(text))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(string(buf), cap(buf))
	}
	// Output:
	// first 4096
	// second 4096
}

func ExampleView() {
	message, err := poolio.ReadView(strings.NewReader("HEAD:payload"))
	if err != nil {
		log.Fatal(err)
	}
	payload := message.Slice(5, message.Len()) // a holder of its own
	defer payload.Release()
	message.Release()

	fmt.Println(payload)
	// Output: payload
}

func ExampleViewOf() {
	line := []byte("borrowed")
	lent := poolio.ViewOf(line)
	kept := lent.Clone() // whatever keeps lent bytes copies them
	defer kept.Release()
	lent.Release()

	copy(line, "replaced")
	fmt.Println(kept)
	// Output: borrowed
}

func ExampleBlock() {
	b := poolio.Checkout(16)
	defer b.Release() // harmless after Freeze
	n := copy(b.Bytes(), "filled in place")

	v := b.Freeze(n)
	defer v.Release()
	fmt.Println(v)
	// Output: filled in place
}

func ExampleBuffer() {
	var b poolio.Buffer
	defer b.Release()
	fmt.Fprint(&b, "total: ")
	b.Grow(20)
	if _, err := b.Write(strconv.AppendInt(b.AvailableBuffer(), 42, 10)); err != nil {
		fmt.Println(err)
	}

	v := b.Freeze()
	defer v.Release()
	fmt.Println(v, b.Len())
	// Output: total: 42 0
}

func ExamplePool() {
	pool := poolio.NewPool(poolio.PoolConfig{BlockSize: 4096, Reserve: 2, Budget: 2 * 4096})
	for range 3 {
		b, err := pool.Checkout(4096)
		if err != nil {
			fmt.Println(err)
			return
		}
		defer b.Release()
	}
	// Output: poolio: the pool's budget is spent: asked for 4096 bytes with 8192 of 8192 in use
}

func ExamplePool_CheckoutContext() {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 1024})
	first, err := pool.Checkout(1024)
	if err != nil {
		log.Fatal(err)
	}
	go first.Release()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	second, err := pool.CheckoutContext(ctx, 1024)
	defer second.Release()
	fmt.Println(len(second.Bytes()), err)
	// Output: 1024 <nil>
}

func ExamplePoolConfig() {
	pool := poolio.NewPool(poolio.PoolConfig{Checked: true})
	b, _ := pool.Checkout(100)
	report, _, _ := strings.Cut(pool.Check().Error(), "\n") // the next lines name the call
	fmt.Println(report)
	b.Release()
	fmt.Println(pool.Check())
	// Output:
	// poolio: Block not released: call its Release; it got its memory at
	// <nil>
}

func ExampleStats() {
	pool := poolio.NewPool(poolio.PoolConfig{BlockSize: 4096, Reserve: 8})
	b, _ := pool.Checkout(1000)
	defer b.Release()
	fmt.Printf("%+v\n", pool.Stats())
	// Output: {InUse:4096 ReserveFree:7 Checkouts:1 Misses:0 Refused:0 Leaked:0 Idle:28672 Waiting:0}
}

func ExampleWithWait() {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 4 << 20})
	ctx, upload := context.Background(), strings.NewReader("a body")

	body, err := poolio.ReadView(upload, poolio.WithPool(pool), poolio.WithLimit(1<<20), poolio.WithWait(ctx))
	if err != nil {
		log.Fatal(err)
	}
	defer body.Release()
	fmt.Println(body)
	// Output: a body
}

func ExamplePipe() {
	r, w := poolio.Pipe(64 << 10)
	defer func() { _ = r.Close() }()
	go func() {
		_, err := fmt.Fprintln(w, "a report")
		_ = w.CloseWithError(err)
	}()
	_, _ = io.Copy(os.Stdout, r)
	// Output: a report
}

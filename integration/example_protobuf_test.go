package integration_test

import (
	"fmt"
	"log"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/poolio/poolio"
)

// marshal encodes m straight into a block. The caller releases the view. m must not change during the call.
// To decode, proto.Unmarshal(v.Bytes(), m) copies what it keeps, so the view may be released right after it.
func marshal(pool *poolio.Pool, m proto.Message) (poolio.View, error) {
	block, err := pool.Checkout(proto.Size(m))
	if err != nil {
		return poolio.View{}, err
	}
	defer block.Release() // harmless after Freeze
	out, err := proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(block.Bytes()[:0], m)
	if err != nil {
		return poolio.View{}, err
	}
	return block.Freeze(len(out)), nil
}

func Example_protobuf() {
	v, err := marshal(poolio.DefaultPool(), wrapperspb.String("hello"))
	if err != nil {
		log.Print(err)
		return
	}
	defer v.Release()
	fmt.Printf("%q\n", v.Bytes())
	// Output: "\n\x05hello"
}

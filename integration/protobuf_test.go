package integration_test

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func TestAMessageOutlivesTheBlockThatItCameThrough(t *testing.T) {
	pool := pooliotest.NewPool(t)
	for _, n := range []int{0, 1, 30, 31, 127, 128, 4093, 65532, 1 << 20} { // 30, 4093 and 65532 bytes fill a block
		nested, err := structpb.NewStruct(map[string]any{"list": []any{n, strings.Repeat("x", n)}, "ok": true})
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range []proto.Message{wrapperspb.Bytes(testio.Bytes(n)), nested} {
			v, err := marshal(pool, m)
			if err != nil {
				t.Fatal(err)
			}
			got := m.ProtoReflect().New().Interface()
			err = proto.Unmarshal(v.Bytes(), got)
			v.Release()
			if err != nil || !proto.Equal(got, m) {
				t.Errorf("a %T of %d bytes came back changed, with the error %v", m, n, err)
			}
		}
	}
}

func TestAFailedMarshalKeepsNoBlock(t *testing.T) {
	if _, err := marshal(pooliotest.NewPool(t), wrapperspb.String("\xff")); err == nil {
		t.Error("a string that is not UTF-8 was marshalled")
	}
	small := poolio.NewPool(poolio.PoolConfig{Budget: 1024})
	if _, err := marshal(small, wrapperspb.Bytes(make([]byte, 2048))); !errors.Is(err, poolio.ErrBudget) {
		t.Errorf("past the budget: %v", err)
	}
}

package jsonbuf_test

import (
	"fmt"
	"log"
	"os"

	"github.com/poolio/poolio/jsonbuf"
)

func ExampleBuilder() {
	var b jsonbuf.Builder
	b.BeginObject()
	b.Key("name").String(`<Ann & "Bo">`)
	jsonbuf.Ints(b.Key("scores"), []int{7, 9})
	b.EndObject()
	doc, err := b.Finish() // the first mistake, if there was one
	if err != nil {
		log.Fatal(err)
	}
	defer doc.Release()
	fmt.Println(doc)
	// Output: {"name":"\u003cAnn \u0026 \"Bo\"\u003e","scores":[7,9]}
}

func ExampleNewStream() {
	b := jsonbuf.NewStream(os.Stdout)
	for id := range int64(2) {
		b.BeginObject()
		b.Key("id").Int(id)
		b.EndObject()
	}
	b.BeginObject()
	b.Int(2)
	fmt.Println(b.Close())
	// Output:
	// {"id":0}
	// {"id":1}
	// jsonbuf: Int after 19 bytes, where the JSON needs a Key or EndObject
}

package jsonbuf_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/poolio/poolio"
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

func ExampleMarshal() {
	type user struct {
		Name   string `json:"name"`
		Scores []int  `json:"scores,omitempty"`
	}
	text, err := jsonbuf.Marshal([]user{{"Zoë", []int{7, 9}}, {Name: "Bo"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", text)
	// Output: [{"name":"Zoë","scores":[7,9]},{"name":"Bo"}]
}

func ExampleEncoder() {
	e := jsonbuf.NewEncoder(os.Stdout)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	if err := e.Encode(map[string]string{"query": "a < b"}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {
	//   "query": "a < b"
	// }
}

func ExampleUnmarshal() {
	type order struct {
		Item  string `json:"item"`
		Count int    `json:"count"`
	}
	var request order
	if err := jsonbuf.Unmarshal([]byte(`{"item": "thé vert", "count": 2}`), &request); err != nil {
		log.Fatal(err)
	}
	reply, err := jsonbuf.Marshal(map[string]order{"accepted": request})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", reply)
	// Output: {"accepted":{"item":"thé vert","count":2}}
}

func ExampleDecoder() {
	lines := strings.NewReader(`{"level":"info"}` + "\r\n" + `{"level":"error"}`)
	d := jsonbuf.NewDecoder(lines, poolio.WithLimit(1<<20))
	defer d.Release()
	for {
		var record struct{ Level string }
		if err := d.Decode(&record); err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.Level)
	}
	// Output:
	// info
	// error
}

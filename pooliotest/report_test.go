package pooliotest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/jsonbuf"
)

//pooliovet:ignore it breaks the rules on purpose
func TestReportNamesTheUsersTypeAndLineWhateverTheCollectorDoes(t *testing.T) {
	for want, leak := range map[string]func(*poolio.Pool){
		"Writer not flushed: call its Flush": func(p *poolio.Pool) {
			_ = json.NewEncoder(poolio.NewWriter(new(strings.Builder), poolio.WithPool(p))).Encode(1)
		},
		"jsonbuf.Builder not finished": func(p *poolio.Pool) { jsonbuf.New(poolio.WithPool(p)).BeginArray() },
		"message still in a fanout.Hub": func(p *poolio.Pool) {
			hub := fanout.New(fanout.Config{Pool: p})
			hub.Subscribe(fanout.Skip)
			fmt.Fprint(hub, "message")
		},
		"request body not released": func(p *poolio.Pool) {
			v, _ := poolio.ReadView(strings.NewReader("body"), poolio.WithPool(p))
			defer v.Release()
			httpbuf.SetBody(new(http.Request), v)
		},
	} {
		p := poolio.NewPool(poolio.PoolConfig{Checked: true})
		leak(p)
		before := fmt.Sprint(p.Check())
		if !regexp.MustCompile(`^poolio: ` + want + `.*\n\t.*report_test.go:\d+ in .*TestReportNames`).MatchString(before) {
			t.Errorf("want %q and this file's line in:\n%s", want, before)
		}
		for range 3 {
			runtime.GC()
		}
		if after := fmt.Sprint(p.Check()); after != before {
			t.Errorf("after a collection:\n%s", after)
		}
	}
}

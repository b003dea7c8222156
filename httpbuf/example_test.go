package httpbuf_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/jsonbuf"
)

func measure(w http.ResponseWriter, r *http.Request) {
	body, err := httpbuf.ReadRequestBody(r, 1<<20)
	if err != nil {
		httpbuf.Refuse(w, err)
		return
	}
	defer body.Release()

	var b jsonbuf.Builder
	b.BeginObject()
	b.Key("bytes").Int(int64(body.Len()))
	b.EndObject()
	if err := httpbuf.WriteJSON(w, http.StatusOK, &b); err != nil {
		http.Error(w, "no reply", http.StatusInternalServerError)
	}
}

func post(ctx context.Context, url string, body poolio.View) (poolio.View, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return poolio.View{}, err
	}
	release := httpbuf.SetBody(req, body)
	defer release()
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return poolio.View{}, err
	}
	return httpbuf.ReadResponseBody(resp, 1<<20) // which closes the body
}

func Example() {
	server := httptest.NewServer(http.HandlerFunc(measure))
	defer server.Close()
	body := poolio.ViewOf([]byte("hello"))
	defer body.Release()
	reply, err := post(context.Background(), server.URL, body)
	if err != nil {
		log.Print(err)
	}
	defer reply.Release()
	fmt.Println(reply)
	// Output: {"bytes":5}
}

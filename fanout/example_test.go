package fanout_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

func ExampleHub() {
	hub := fanout.New(fanout.Config{MaxLag: 1 << 20})
	sub := hub.Subscribe(fanout.Disconnect)
	go func() {
		fmt.Fprintln(hub, "price:", 42) // each Write is one message
		_ = hub.Close()
	}()
	if _, err := sub.WriteTo(os.Stdout); err != nil { // or to a connection
		log.Print(err)
	}
	// Output: price: 42
}

func ExampleTopics() {
	rooms := fanout.NewTopics(fanout.Config{History: 1 << 20})
	sub := rooms.Subscribe(fanout.Disconnect, "lobby", "user/7")
	for _, room := range []string{"user/7", "kitchen", "lobby"} {
		msg := poolio.ViewOf([]byte("hello, " + room + "\n"))
		_, _ = rooms.Publish(room, msg)
		msg.Release()
	}
	_ = rooms.Close()
	_, _ = sub.WriteTo(os.Stdout)
	// Output:
	// hello, user/7
	// hello, lobby
}

func ExampleHub_PublishKey() {
	hub := fanout.New(fanout.Config{})
	header, key := poolio.ViewOf([]byte("header, ")), poolio.ViewOf([]byte("key, "))
	defer header.Release()
	defer key.Release()
	hub.SetHeader(header)
	for _, change := range []string{"old change, ", "new change\n"} {
		_ = hub.PublishKey(key)
		_, _ = io.WriteString(hub, change)
	}

	late := hub.Subscribe(fanout.Skip)
	_ = hub.Close()
	_, _ = late.WriteTo(os.Stdout)
	// Output: header, key, new change
}

func ExampleSubscription_Next() {
	hub := fanout.New(fanout.Config{})
	sub := hub.Subscribe(fanout.Wait)
	go func() {
		_, _ = io.WriteString(hub, "one")
		_, _ = io.WriteString(hub, "two")
		_ = hub.Close()
	}()
	for {
		msg, err := sub.Next(context.Background())
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(msg)
		msg.Release()
	}
	// Output:
	// one
	// two
	// EOF
}

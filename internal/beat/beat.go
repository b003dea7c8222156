// Package beat lets package sse put heartbeats into the stream of a fanout.Subscription, with no lock round the sink.
package beat

// A Sink is a writer that WriteTo gives turns of its own, between two messages.
type Sink interface {
	// Begin comes first. Any goroutine may call nudge to ask for a turn.
	Begin(nudge func())

	// Beat is such a turn. The sink has had message number given, and all of its own up to number through.
	Beat(given, through int64) error
}

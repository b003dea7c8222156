// Package fanout sends one stream of messages to any number of subscribers, and keeps one
// copy of it.
//
// A [Hub] has one log, and each [Subscription] is a place in it. A subscriber that is behind
// gets its backlog in one gathered write. One that falls more than [Config.MaxLag] behind is
// disconnected, skipped forward or waited for, as its [Policy] says, so a stalled subscriber
// never makes memory grow without end. A hub with nothing to send has no goroutines.
//
// [Topics] is a hub with any number of such logs, whose subscribers each follow some of them.
//
// [Config.MaxDelay] makes a paced stream cheaper. [Config.History] and [Hub.SubscribeAfter] let a
// client that reconnects go on where it was.
//
// # Where a subscriber starts
//
// Every subscriber gets the header, if one is set, and then whole messages in the order
// published, from a restart point. Until the first PublishKey every message is a restart
// point, and a new subscriber starts with the next. After it only keys are: a new subscriber
// starts at the latest, or waits for the next if that one is more than MaxLag back.
//
// # Lag
//
// A subscriber's lag is the bytes of the messages that it has yet to get, and 64 more for
// each. It leaves out the very next message, so a message larger than MaxLag still reaches
// everyone who had caught up.
package fanout

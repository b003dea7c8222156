package fanout

import (
	"slices"

	"github.com/poolio/poolio"
)

// Topics is a hub whose subscribers get only the messages of their topics, each once and in the order of publishing.
//
// A topic is any string, and needs no making or removing: one with no subscriber and no message in the history holds
// nothing. Messages are numbered from 1 across all topics, and History is one bound for them all. A subscriber's lag
// counts only its own messages, and it keeps no others alive. Topics is safe for concurrent use.
type Topics struct{ core }

// NewTopics returns Topics. It panics if a field of c is negative.
func NewTopics(c Config) *Topics {
	t := new(Topics)
	t.open(c)
	t.packFrom = minPack // or else each of many quiet topics would hold 4 KiB
	return t
}

// Publish adds msg to a topic, as [Hub.Publish] does, and returns its number. It waits only for subscribers of that topic.
func (t *Topics) Publish(topic string, msg poolio.View) (number int64, err error) {
	t.mu.Lock()
	defer t.unlock()
	to := t.use(topic)
	defer t.letGo(to)
	return t.publish(to, msg, ordinary)
}

// Subscribe adds a subscriber of some topics, as [Hub.Subscribe] does. Under the policy Skip it goes on at the latest message.
func (t *Topics) Subscribe(p Policy, topics ...string) *Subscription {
	topics = distinct(topics)
	s := t.newSubscription(p, len(topics))
	t.mu.Lock()
	defer t.unlock()
	s.join(topics, t.stats.Published)
	s.settle()
	return s
}

// SubscribeAfter is like Subscribe for a client that has had its messages up to number last, and gets every later
// one. If the history does not reach back to last+1, or last has not been published, the error is [ErrGone].
func (t *Topics) SubscribeAfter(last int64, p Policy, topics ...string) (*Subscription, error) {
	topics = distinct(topics)
	s := t.newSubscription(p, len(topics))
	t.mu.Lock()
	defer t.unlock()
	return s.resume(topics, last, t.history.first)
}

func distinct(topics []string) []string {
	if len(topics) < 2 {
		return topics
	}
	return slices.Compact(slices.Sorted(slices.Values(topics)))
}

// Stats returns the figures of all the topics together.
func (t *Topics) Stats() Stats { return t.figures() }

// Close is like [Hub.Close].
func (t *Topics) Close() error {
	t.close(nil)
	return nil
}

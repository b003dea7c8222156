//go:build purego

package jsonenc

import "reflect"

// Without package unsafe there are no programs, and every value is walked.
type (
	program struct{}
	stacks  struct{}
)

func (*node) compile() {}

func (e *Encoder) dynamic(v any, depth int) bool { return e.walkDynamic(reflect.ValueOf(v), depth) }

func (e *Encoder) value(n *node, v reflect.Value, depth int) bool { return e.walk(n, v, depth) }

func borrowString(p []byte) string { return string(p) }

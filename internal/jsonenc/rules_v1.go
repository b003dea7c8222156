//go:build !goexperiment.jsonv2

package jsonenc

// onV2 reports whether encoding/json is built on its second version, as it is from Go 1.27.
const onV2 = false

const standardMaxDepth = NoMaxDepth

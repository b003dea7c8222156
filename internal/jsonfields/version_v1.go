//go:build !goexperiment.jsonv2

package jsonfields

// OnV2 reports whether encoding/json is built on its second version, as it is from Go 1.27.
const OnV2 = false

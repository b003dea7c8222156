//go:build purego

package jsondec

const fail = -1

// decode leaves every value to encoding/json, since without package unsafe there are no plans.
func decode([]byte, any, Options) (int, error) { return fail, nil }

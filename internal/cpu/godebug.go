package cpu

import "strings"

// turnedOff reports whether a value of GODEBUG turns off a feature of the processor. As in the runtime,
// the last setting for the feature or for "all" decides, and one that is neither on nor off is ignored.
func turnedOff(godebug, feature string) (off bool) {
	for setting := range strings.SplitSeq(godebug, ",") {
		name, value, _ := strings.Cut(setting, "=")
		if (name == "cpu."+feature || name == "cpu.all") && (value == "on" || value == "off") {
			off = value == "off"
		}
	}
	return off
}

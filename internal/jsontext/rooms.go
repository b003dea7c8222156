package jsontext

import "encoding/base64"

// Rooms writes strings of any length for a caller whose memory comes one room after another. Each method
// goes on with a string that has its opening quote, and then writes end, which is two bytes at most.
type Rooms struct {
	Room    *[]byte     // the caller's current room
	Used    *int        // bytes written there
	Reserve func() bool // makes 2*Slack bytes free, in a new room if need be, or reports a failure
}

// Text writes s as Escape does, and reports false if Reserve did.
func (r Rooms) Text(s string, html bool, end string) bool {
	for r.Reserve() {
		free := (*r.Room)[*r.Used:]
		n, rest := Escape(free, s, html)
		if s = rest; s == "" {
			*r.Used += n + copy(free[n:], end)
			return true
		}
		*r.Used += n
	}
	return false
}

// Base64 writes p in standard base64, and reports false if Reserve did.
func (r Rooms) Base64(p []byte, end string) bool {
	for len(p) > 0 && r.Reserve() {
		free := (*r.Room)[*r.Used:]
		part := p[:min(len(p), len(free)/4*3)]
		*r.Used += len(base64.StdEncoding.AppendEncode(free[:0], part))
		p = p[len(part):]
	}
	return len(p) == 0 && r.Text("", false, end)
}

package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// origins are the sites whose pages a browser may let play a stream.
type origins []string

func (o *origins) add(origin string) error {
	origin = strings.ToLower(origin)
	if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host) {
		return errors.New("want * or an origin such as https://example.com, with no path")
	}
	*o = append(*o, origin)
	return nil
}

// allow tells the browser if the request's origin is allowed, and reports whether it is.
func (o origins) allow(w http.ResponseWriter, req *http.Request) bool {
	origin := req.Header.Get("Origin")
	if slices.Contains(o, "*") {
		origin = "*"
	} else if len(o) > 0 {
		w.Header().Add("Vary", "Origin")
	}
	allowed := slices.Contains(o, origin)
	if allowed {
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	return allowed
}

// preflight answers a browser that asks first, as it does for a player that adds headers.
func (o origins) preflight(w http.ResponseWriter, req *http.Request) {
	if !o.allow(w, req) {
		http.Error(w, fmt.Sprintf("-allow-origin does not name %q", req.Header.Get("Origin")), http.StatusForbidden)
		return
	}
	w.Header().Set("Access-Control-Allow-Methods", "GET, HEAD")
	w.Header().Set("Access-Control-Allow-Headers", strings.Join(req.Header.Values("Access-Control-Request-Headers"), ", "))
	w.Header().Set("Access-Control-Max-Age", "3600")
	w.WriteHeader(http.StatusNoContent)
}

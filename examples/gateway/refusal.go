package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/disk"
)

// A refusal is what a client is told of an error. The error's own text may have paths and addresses in it,
// and goes only to the log.
type refusal struct {
	status int
	cause  string
}

func (f refusal) send(w http.ResponseWriter, r *http.Request, err error) {
	log.Printf("%s %q: %d: %v", r.Method, r.URL.Path, f.status, err)
	http.Error(w, f.cause, f.status)
}

// uploadRefusal explains an error from httpbuf.BufferBody.
func uploadRefusal(err error, c config) refusal {
	var ofFile *fs.PathError
	switch {
	case errors.Is(err, poolio.ErrTooLarge):
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is past the limit of %d bytes", c.spool.Limit)}
	case disk.IsFull(err):
		return refusal{http.StatusInsufficientStorage, "the gateway's disk has no room for the body"}
	case errors.As(err, &ofFile):
		return refusal{http.StatusInternalServerError, "the gateway cannot store the body: " + ofFile.Err.Error()}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refusal{http.StatusRequestTimeout, fmt.Sprintf("the upload took more than %v", c.readTimeout)}
	}
	return refusal{http.StatusBadRequest, "the upload was cut short or badly framed"}
}

// upstreamRefusal explains an error from the proxy.
func upstreamRefusal(err, whyEnded error) refusal {
	switch {
	case errors.Is(err, errUnreached):
		return refusal{http.StatusBadGateway, "the upstream could not be reached, and has not seen the request"}
	case errors.Is(whyEnded, errIdle):
		return refusal{http.StatusGatewayTimeout, "the upstream did not answer in time, and may have acted on the request"}
	}
	return refusal{http.StatusBadGateway, "the upstream gave no valid answer, and may have acted on the request"}
}

package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/poolio/poolio/bench/internal/paced"
)

// An audience is a publisher and some subscribers, each with a TLS connection.
type audience struct {
	roots   *x509.CertPool
	version int // of HTTP
	clients int
	past    int // bytes that are published before anyone subscribes
}

// message returns from 200 to 1,000 bytes.
func message(number int) []byte { return paced.Letters(number, 200+number*337%801) }

func (a audience) connect(ctx context.Context, address string) ([]paced.Stream, error) {
	url, publisher := "https://"+address, a.newClient(ctx)
	var prefix string
	past := 0
	for size := 0; size < a.past; past++ {
		id, err := post(ctx, publisher, url, message(past))
		if err != nil {
			return nil, err
		}
		prefix, _, _ = strings.Cut(id, "-")
		size += len(message(past))
	}
	idLine := func(number int) []byte { return []byte("id: " + prefix + "-" + strconv.Itoa(past+number+1) + "\n\n") }

	s := paced.Stream{Publish: func(number int) error {
		_, err := post(ctx, publisher, url, message(number))
		return err
	}}
	for range a.clients {
		events, err := a.subscribe(ctx, url)
		if err == nil {
			err = paced.Expect(events, idLine(-1))
		}
		if err != nil {
			return nil, err
		}
		s.Clients = append(s.Clients, func(number int) error {
			id := idLine(number)
			if err := skipHeartbeats(events); err != nil {
				return err
			}
			if start, _ := events.Peek(1); string(start) == "i" { // go-sse has the id first
				return paced.Expect(events, id[:len(id)-1], []byte("data: "), message(number), []byte("\n\n"))
			}
			return paced.Expect(events, []byte("data: "), message(number), []byte("\n"), id)
		})
	}
	return []paced.Stream{s}, nil
}

func skipHeartbeats(r *bufio.Reader) error {
	for {
		if start, err := r.Peek(2); string(start) != ":\n" {
			return err
		}
		_, _ = r.Discard(2) // they are buffered
	}
}

func (a audience) newClient(ctx context.Context) *http.Client {
	t := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: a.roots}, ForceAttemptHTTP2: a.version == 2}
	context.AfterFunc(ctx, t.CloseIdleConnections)
	return &http.Client{Transport: t}
}

func (a audience) subscribe(ctx context.Context, url string) (*bufio.Reader, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := a.newClient(ctx).Do(req)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = resp.Body.Close() })
	if resp.StatusCode != http.StatusOK || resp.ProtoMajor != a.version {
		return nil, fmt.Errorf("a GET was answered with %s %s", resp.Proto, resp.Status)
	}
	return bufio.NewReader(resp.Body), nil
}

func post(ctx context.Context, client *http.Client, url string, text []byte) (id string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(text))
	if err != nil {
		return "", err
	}
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	reply, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("a POST was answered with %s", resp.Status)
	}
	return string(reply), errors.Join(err, resp.Body.Close())
}

// writeCertificate makes one PEM file with a certificate for loopback and its key, and roots that trust it.
func writeCertificate(dir string) (file string, roots *x509.CertPool, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", nil, err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	secret, keyErr := x509.MarshalPKCS8PrivateKey(key)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...)
	file, roots = filepath.Join(dir, "cert.pem"), x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return file, roots, errors.Join(certErr, keyErr, os.WriteFile(file, text, 0o600))
}

package main

import (
	"encoding/json"
	"slices"

	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/jsonbuf"
)

const (
	pageSize = 100

	// maxJSON keeps a pass over binary data short, where one byte can become six.
	maxJSON = 8_000_000
)

type record struct {
	Offset int64  `json:"offset"`
	Text   string `json:"text"`
}

// inPages has encode turn the start of the input into documents of pageSize records.
func inPages(encode func([]record, *measure.Consumer) error) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		if in.records == nil {
			text := string(in.data[:min(len(in.data), maxJSON)])
			for at := 0; at < len(text); at += writeSize {
				in.records = append(in.records, record{int64(at), text[at:min(at+writeSize, len(text))]})
			}
		}
		for page := range slices.Chunk(in.records, pageSize) {
			if err := encode(page, c); err != nil {
				return err
			}
		}
		return nil
	}
}

func encodeUsual(page []record, c *measure.Consumer) error {
	document, err := json.Marshal(page)
	c.Use(document)
	return err
}

func encode(page []record, c *measure.Consumer) error {
	var b jsonbuf.Builder
	b.Value(page)
	document, err := b.Finish()
	defer document.Release()
	if err == nil {
		_, err = document.WriteTo(c)
	}
	return err
}

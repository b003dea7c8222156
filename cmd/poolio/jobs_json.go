package main

import (
	"encoding/json"
	"fmt"
	"iter"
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

// pages returns the start of the input as pages of pageSize records.
func (in *input) pages() iter.Seq[[]record] {
	if in.records == nil {
		text := string(in.data[:min(len(in.data), maxJSON)])
		for at := 0; at < len(text); at += writeSize {
			in.records = append(in.records, record{int64(at), text[at:min(at+writeSize, len(text))]})
		}
	}
	return slices.Chunk(in.records, pageSize)
}

// inPages has encode turn each page into a document.
func inPages(encode func([]record, *measure.Consumer) error) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		for page := range in.pages() {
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

// fromDocuments has unmarshal turn those documents into records again.
func fromDocuments(unmarshal func([]byte, any) error) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		if in.documents == nil {
			for page := range in.pages() {
				document, _ := json.Marshal(page) // a record never fails
				in.documents = append(in.documents, document)
			}
		}
		for _, document := range in.documents {
			var page []record
			if err := unmarshal(document, &page); err != nil {
				return err
			}
			if c.Verify {
				c.Use(fmt.Append(nil, page))
			}
		}
		return nil
	}
}

package main

import (
	"encoding/json"

	"github.com/poolio/poolio/bench/internal/corpus"
	"github.com/poolio/poolio/internal/measure"
)

// documentRows encode the documents that Go measures its own JSON with, set up as valueRows are.
func documentRows() (rows []row) {
	for _, form := range []struct {
		name string
		load func(name string) document
	}{{"typed", typedDocument}, {"as `any`", untypedDocument}} {
		rows = append(rows, row{
			id: "J6", work: "`Append` of all Go's test documents, " + form.name,
			rivals: func(string) []rival {
				return inTurn(corpus.Names, func(name string) []rival { return appendRivals(form.load(name)) })
			},
		})
	}
	return rows
}

func typedDocument(name string) document {
	value, hasRaw, err := corpus.Typed(name)
	return must(document{value, hasRaw}, err)
}

func untypedDocument(name string) document {
	var value any
	must(0, json.Unmarshal(must(corpus.Text(name)), &value))
	return document{value: &value}
}

// inTurn does the work of each document once in a run, so the larger ones count for more.
func inTurn(names []string, rivalsOf func(name string) []rival) []rival {
	all := rivalsOf(names[0])
	for _, name := range names[1:] {
		for i, next := range rivalsOf(name) {
			earlier := all[i].run
			all[i].run = repeat(func(c *measure.Consumer) {
				earlier(c, 1)
				next.run(c, 1)
			})
		}
	}
	return all
}

package main

import (
	"fmt"
	"time"
)

type record struct {
	ID       int64     `json:"id"`
	Name     string    `json:"name"`
	Price    float64   `json:"price"`
	Created  time.Time `json:"created"`
	Tags     []string  `json:"tags"`
	Supplier *supplier `json:"supplier"`
	Stock    []stock   `json:"stock"`
}

type supplier struct {
	Name    string  `json:"name"`
	Email   string  `json:"email"`
	Address address `json:"address"`
}

type address struct {
	Street  string `json:"street"`
	City    string `json:"city"`
	Country string `json:"country"`
}

type stock struct {
	Warehouse string    `json:"warehouse"`
	Count     int64     `json:"count"`
	Due       time.Time `json:"due,omitzero"` // of the next delivery
}

// newPage returns 100 records, in place of a query to a database.
func newPage() (page []record) {
	suppliers := []*supplier{
		{"Northern Fixings", "sales@fixings.example", address{"12 Mill Lane", "Leeds", "GB"}},
		{"Schrauben Müller", "info@mueller.example", address{"Hafenstraße 4", "Köln", "DE"}},
		{"Visserie du Rhône", "contact@visserie.example", address{"8 rue des Tilleuls", "Lyon", "FR"}},
	}
	for id := range int64(100) {
		created := time.Date(2026, time.January, 1+int(id), 12, 0, 0, 0, time.UTC)
		page = append(page, record{
			ID: id, Name: fmt.Sprintf(`Nuts & bolts, %d"`, id), Price: float64(100+id) / 4, Created: created,
			Tags: []string{"steel", "DIY"}, Supplier: suppliers[id%3],
			Stock: []stock{{Warehouse: "north", Count: 7 * id}, {Warehouse: "south", Count: id % 4, Due: created.AddDate(0, 1, 0)}},
		})
	}
	return page
}

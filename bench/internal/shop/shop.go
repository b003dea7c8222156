// Package shop makes the orders of an imaginary shop, as an API would reply with them.
package shop

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// An Order has structs, pointers, slices, times and a map within it.
type Order struct {
	ID     int64  `json:"id"`
	Number string `json:"number"`
	Status Status `json:"status"`
	Stamps
	Customer *Customer         `json:"customer"`
	Shipping Address           `json:"shipping_address"`
	Billing  *Address          `json:"billing_address,omitempty"`
	Items    []Item            `json:"items"`
	Total    Money             `json:"total"`
	Paid     bool              `json:"paid"`
	Shipped  *time.Time        `json:"shipped_at"`
	Note     string            `json:"note,omitempty"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Margin   float64           `json:"-"`
}

// A Status is how far an order has come.
type Status string

// Stamps are embedded in what has a history.
type Stamps struct {
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

// A Customer places orders.
type Customer struct {
	ID       int64   `json:"id,string"`
	Name     string  `json:"name"`
	Email    string  `json:"email"`
	Phone    *string `json:"phone"`
	Verified bool    `json:"verified"`
}

// An Address is where a parcel or a bill goes.
type Address struct {
	Street   string `json:"street"`
	Flat     string `json:"flat,omitempty"`
	City     string `json:"city"`
	Postcode string `json:"postcode"`
	Country  string `json:"country"`
}

// An Item is a line of an order.
type Item struct {
	SKU      string   `json:"sku"`
	Title    string   `json:"title"`
	Quantity int      `json:"quantity"`
	Price    Money    `json:"price"`
	Discount *float64 `json:"discount,omitempty"`
	Tags     []string `json:"tags"`
}

// Money is an amount with two decimal places.
type Money struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

// Orders returns the same orders each time, of about 1 KB of JSON each.
func Orders(count int) []Order {
	m := maker{rand.New(rand.NewPCG(1, 2))}
	orders := make([]Order, count)
	for i := range orders {
		orders[i] = m.order(5_000_000 + int64(i))
	}
	return orders
}

type maker struct{ *rand.Rand }

func (m maker) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m maker) order(id int64) Order {
	created := time.UnixMilli(1.7e12 + m.Int64N(1e11)).UTC()
	o := Order{
		ID: id, Number: fmt.Sprintf("SO-%08X", m.Uint32()), Status: Status(m.oneOf("open", "packed", "shipped", "delivered")),
		Stamps:   Stamps{created, created.Add(time.Duration(m.Int64N(1e8)) * time.Millisecond)},
		Customer: m.customer(), Shipping: m.address(), Paid: m.IntN(5) > 0,
	}
	cents := 0
	for range 1 + m.IntN(5) {
		price := 99 + m.IntN(20_000)
		item := m.item(price)
		o.Items, cents = append(o.Items, item), cents+price*item.Quantity
	}
	o.Total = euros(cents)
	if m.IntN(4) == 0 {
		o.Billing = new(m.address())
	}
	if o.Status == "shipped" || o.Status == "delivered" {
		o.Shipped = new(o.Updated.Truncate(time.Second))
	}
	if m.IntN(5) == 0 {
		o.Note = m.oneOf(`Ring the bell marked "Studio".`, "Leave it with the neighbour.\nThank you!", "A gift, so no prices on the slip")
	}
	if m.IntN(4) > 0 {
		o.Metadata = map[string]string{"channel": m.oneOf("web", "ios", "android"), "warehouse": m.oneOf("north-1", "south-2")}
		for range m.IntN(3) {
			o.Metadata[m.oneOf("campaign", "referrer", "coupon")] = fmt.Sprintf("%x", m.Uint32())
		}
	}
	return o
}

func (m maker) customer() *Customer {
	first, last := m.oneOf("Anna", "Tomas", "Priya", "Oliver", "Mei", "Zoë"), m.oneOf("Novak", "Okafor", "Lindqvist", "Rossi", "Tanaka")
	c := &Customer{
		ID: m.Int64N(1 << 60), Name: first + " " + last, Verified: m.IntN(3) > 0,
		Email: fmt.Sprintf("%s%d@example.com", strings.ToLower(last), m.IntN(1000)),
	}
	if m.IntN(2) == 0 {
		c.Phone = new(fmt.Sprintf("+44 7700 900%03d", m.IntN(1000)))
	}
	return c
}

func (m maker) address() Address {
	return Address{
		Street: fmt.Sprint(1+m.IntN(200), " ", m.oneOf("Mill Lane", "Harbour Road", "Rue des Tilleuls", "Old Market Square")),
		Flat:   m.oneOf("", "", "Flat 2", "3rd floor"), City: m.oneOf("Leeds", "Lyon", "Rotterdam", "Porto", "Turin", "Köln"),
		Postcode: fmt.Sprintf("%05d", m.IntN(100_000)), Country: m.oneOf("GB", "FR", "NL", "PT", "IT", "DE"),
	}
}

func (m maker) item(cents int) Item {
	item := Item{
		SKU: fmt.Sprintf("%s-%06d", m.oneOf("KIT", "OUT", "HOM"), m.IntN(1e6)), Quantity: 1 + m.IntN(4), Price: euros(cents),
		Title: m.oneOf("Compact", "Waterproof", "Stainless steel", "Recycled") + " " +
			m.oneOf("travel mug", "desk lamp with a dimmer", "rucksack, 28 litres", "lunch box", "garden chair", "salt & pepper set"),
		Tags: []string{},
	}
	for range m.IntN(4) {
		item.Tags = append(item.Tags, m.oneOf("sale", "new", "fragile", "bestseller", "outdoor"))
	}
	if m.IntN(4) == 0 {
		item.Discount = new(float64(1+m.IntN(8)) / 20)
	}
	return item
}

func euros(cents int) Money { return Money{float64(cents) / 100, "EUR"} }

package programs

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"strings"
)

// moved returns programs that were written for the standard library, after pooliofix alone and before.
func moved() []Program {
	sides := func(name string) []Side {
		return []Side{{Name: "poolio", pkg: "bench/moved/" + name, fixed: true}, side("Before", "bench/moved/"+name)}
	}
	return []Program{
		{"D3", "JSON-RPC server, after `pooliofix`", "16 clients send 4 KB and get it back priced, and 2,000 are idle", true, sides("rpc"), rpc},
		{"D3", "Broker, after `pooliofix`", "20 clients, half with TLS, pipeline 10 messages of 200 B; 2,000 are idle", true, sides("broker"), broker},
		{"D3", "JSON filter, after `pooliofix`", "100,000 lines of a log, of which a tenth match", true, sides("filter"), filter},
	}
}

func rpc(s *stage) job {
	var items, priced []string
	total := 0.0
	for i := range 36 {
		quantity, price := 1+i%3, 1.25*float64(1+i)
		item := fmt.Sprintf(`{"sku":"A-%05d","name":"%s %s","quantity":%d,"price":%v,"tags":["%s","café"]`,
			i*37, letters(i, 9), letters(i*7, 5+i%20), quantity, price, letters(i*3, 6))
		items, priced = append(items, item+"}"), append(priced, fmt.Sprintf(`%s,"total":%v}`, item, float64(quantity)*price))
		total += float64(quantity) * price
	}
	request := `{"jsonrpc":"2.0","id":7,"method":"basket.price","params":{"customer":"Zoë","items":[` + strings.Join(items, ",") + "]}}\n"
	want := fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"result":{"customer":"Zoë","items":[%s],"total":%v}}`+"\n", strings.Join(priced, ","), total)
	return job{
		connect: exchanges(16, s.scaled(400), func(address string, _ int) (*conversation, string, string) {
			return s.talk(address, nil), request, want
		}),
		idle: func(address string) { s.talk(address, nil).ask(request, want) }, startUp: true,
	}
}

func broker(s *stage) job {
	flags, secure := s.certificate()
	return job{
		flags: flags, startUp: true,
		idle: func(address string) { s.talk(address, nil).ask("SUB quiet\r\n", "+OK\r\n") },
		connect: exchanges(20, s.scaled(600), func(address string, i int) (*conversation, string, string) {
			c := s.talk(address, nil)
			if i%2 == 0 {
				c.Conn = tls.Client(c.ask("STARTTLS\r\n", "+OK\r\n").Conn, secure)
				c.in = bufio.NewReader(c)
			}
			message := fmt.Sprintf(" topic%d 200\r\n%s", i, letters(i, 200))
			return c.ask(fmt.Sprintf("SUB topic%d\r\n", i), "+OK\r\n"), strings.Repeat("PUB"+message, 10), strings.Repeat("MSG"+message, 10)
		}),
	}
}

func filter(s *stage) job {
	var log, want strings.Builder
	for i := range s.scaled(100_000) {
		level, message := "info", fmt.Sprintf("%s %s failed for Zoë", letters(i, 4+i%9), letters(i*7, 10+i%40))
		if i%10 == 0 {
			level = "error"
			fmt.Fprintf(&want, `{"id":%d,"msg":"%s"}`+"\n", i, message)
		}
		fmt.Fprintf(&log, `{"time":"2026-03-04T05:06:%02d.%03dZ","level":"%s","id":%d,"msg":"%s","took":%v,"http":{"method":"GET","path":"/items/%d","status":200}}`+"\n",
			i%60, i%1000, level, i, message, float64(i%977)/8, i*31)
	}
	flags := func(file string) []string { return []string{"-where", "level=error", "-fields", "id,msg", file} }
	return job{flags: flags(s.write("log", []byte(log.String()))), want: want.String(), startUp: true, nothing: flags(s.write("empty", nil))}
}

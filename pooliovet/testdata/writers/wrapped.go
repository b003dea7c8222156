package writers

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"text/template"

	"github.com/poolio/poolio"
)

func underOthers(sink io.Writer, page *template.Template) {
	w := poolio.NewWriter(sink) // want `the Writer w is never flushed`
	table := csv.NewWriter(w)
	table.Flush()
	gzip.NewWriter(io.MultiWriter(sink, w)).Close()
	page.Execute(w, nil)
	csv.NewWriter(poolio.NewWriter(sink)).Flush() // want `this Writer is never flushed`
}

func pair(conn io.ReadWriter) {
	rw := poolio.NewReadWriter(poolio.NewReader(conn), poolio.NewWriter(conn)) // want `the ReadWriter rw is never flushed`
	fmt.Fprint(rw, 1)
}

// Nothing below may be reported.

func flushedInOtherWays(conn io.ReadWriter, picture image.Image, from io.WriterTo) {
	under, byJPEG, byAnybody, half := poolio.NewWriter(conn), poolio.NewWriter(conn), poolio.NewWriter(conn), poolio.NewWriter(conn)
	csv.NewWriter(under).Flush()
	under.Flush()
	jpeg.Encode(byJPEG, picture, nil)
	from.WriteTo(byAnybody)
	half.WriteByte(0)
	poolio.NewReadWriter(nil, half).Flush()
	synced := poolio.NewBatchWriter(conn, 0, 0)
	synced.WriteString("a")
	synced.Sync()
}

func pairs(conn io.ReadWriter) {
	flushed := poolio.NewReadWriter(poolio.NewReader(conn), poolio.NewWriter(conn))
	flushed.WriteByte(0)
	flushed.Writer.Flush()
	onlyRead := poolio.NewReadWriter(poolio.NewReader(conn), poolio.NewWriter(conn))
	onlyRead.WriteTo(conn)
	io.Copy(conn, onlyRead)
}

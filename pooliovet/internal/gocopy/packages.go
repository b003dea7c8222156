package gocopy

// Packages call what pooliofix looks for, and have tests that run outside Go's tree.
var Packages = []string{
	"archive/tar", "archive/zip",
	"compress/bzip2", "compress/lzw",
	"encoding/csv", "encoding/xml", "expvar",
	"html/template", "text/template",
	"image/gif", "image/png",
	"log/slog", "log", "testing/slogtest", // the first needs copies of the other two
	"mime", "mime/multipart", "mime/quotedprintable",
	"net/rpc", "net/rpc/jsonrpc",
	"testing/fstest", "testing/iotest",
}

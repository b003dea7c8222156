// Package gotests runs the installed Go's own tests of bufio and encoding/json against poolio. It has only tests.
//
// Each package of Go's has a shim in testdata, which gives poolio's types and functions that package's names. The
// test files are read from the toolchain and shown in the shim's folder through go test's flag -overlay.
package gotests

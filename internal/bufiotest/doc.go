// Package bufiotest runs the installed Go's own tests of package bufio against poolio. It has only tests.
package bufiotest

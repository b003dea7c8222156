module github.com/poolio/poolio

go 1.25.0

require golang.org/x/sys v0.47.0

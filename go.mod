module github.com/poolio/poolio

go 1.25

module github.com/poolio/poolio/integration

go 1.25

require github.com/poolio/poolio v0.0.0

require github.com/gorilla/websocket v1.5.3

replace github.com/poolio/poolio => ../

module example.test/vetted

go 1.25

require github.com/poolio/poolio v0.0.0

replace github.com/poolio/poolio => ../..

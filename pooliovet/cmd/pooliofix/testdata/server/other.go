//go:build other

package main

import "example.test/fixed/server/internal/hub"

func other(t hub.Tagged) bool { return t.Scanner.Scan() }

// Package integration holds the recipes and tests that use poolio with other projects' libraries.
// It is a module of its own, so that poolio depends on none of them.
package integration

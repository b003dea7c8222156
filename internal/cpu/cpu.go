// Package cpu says which vector instructions the project's assembly may use.
package cpu

// Package programs tests scenarios of programs from the outside, on the workers of the nested module beside it.
package programs

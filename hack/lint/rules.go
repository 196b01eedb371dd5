//go:build ruleguard

// Package gorules holds the linter's rules that keep one statement on a line.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

func statementInHeader(m dsl.Matcher) {
	m.Match(`if $init; $_ { $*_ }`, `if $init; $_ { $*_ } else { $*_ }`).
		Where(!m["init"].Text.Matches(`^[\w, ]+ :=`)).
		Report("put this statement on its own line: the header of an if may only declare what its condition tests")
	m.Match(`if $x := $_; $condition { $*_ }`, `if $x := $_; $condition { $*_ } else { $*_ }`).
		Where(!m["condition"].Contains(`$x`)).
		Report("put this statement on its own line: the condition does not test $x")
	m.Match(`switch $_; { $*_ }`, `switch $_; $_ { $*_ }`).
		Report("put the statement before the switch")
}

func severalAssignments(m dsl.Matcher) {
	m.Match(`$a, $*_ := $_, $b, $*_`, `$a, $*_ = $_, $b, $*_`).
		Where(m["a"].Text != m["b"].Text).
		Report("assign one value on each line, unless two are swapped")
}

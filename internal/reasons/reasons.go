// Package reasons is the one table of reasons: stage, patience, advice and link.
// docs/reasons.md and `kubectl opreq explain` are made from it.
package reasons

import (
	"slices"
	"strings"

	"github.com/opreqstatus/opreq-status/internal/text"
)

// Stage is how far an install has come.
type Stage int

// The stages in order. Done holds the reasons that stop nothing.
const (
	Request Stage = iota
	Subscription
	Plan
	CSV
	Operand
	Done
)

func (s Stage) String() string {
	return [...]string{"request", "subscription", "plan", "CSV", "operand", "any"}[s]
}

// Patience is how long a state may last before it is named, and before it is an error.
type Patience int

// The patiences, from the least patient.
const (
	None Patience = iota
	Short
	Long
	Slow
	Waiting
	// Never is for what is no fault, however long it lasts.
	Never
)

func (p Patience) String() string {
	return [...]string{"none", "short", "long", "slow", "waiting", "never an error"}[p]
}

// Reason is one row of the table. Its commands name the culprit as "$KIND/$NAME" in "$NS".
type Reason struct {
	Name     string
	Stage    Stage
	Patience Patience
	Meaning  string
	// Mend says what to do. In it, {source} is the object that decides the Subscription's spec.
	Mend string
	// Confirm only reads. It is describeCulprit where the table gives none.
	Confirm string
	// Fix, if any, changes the cluster.
	Fix  string
	Link string
}

const describeCulprit = `kubectl describe "$KIND/$NAME" -n "$NS"`

var all, byName = index(slices.Concat(requestReasons, subscriptionReasons, planReasons, csvReasons, operandReasons, progressReasons))

func index(table []Reason) ([]Reason, map[string]*Reason) {
	named := make(map[string]*Reason, len(table))
	for i := range table {
		if table[i].Confirm == "" {
			table[i].Confirm = describeCulprit
		}
		named[table[i].Name] = &table[i]
	}
	return table, named
}

// All lists the reasons by stage.
func All() []Reason { return all }

// Get returns the reason of that name, or nil.
func Get(name string) *Reason { return byName[name] }

// Target is the object that advice is about.
type Target struct {
	Resource, Namespace, Name string
	// Source is where the Subscription's spec is to be edited.
	Source string
}

// Advice says what to do about one object, and ends with a command that is safe to paste.
func (r *Reason) Advice(target Target) string {
	advice := strings.ReplaceAll(r.Mend, "{source}", target.Source)
	if advice == "" || target.Name == "" {
		return advice
	}
	command := " To look: " + r.Confirm
	if r.Fix != "" {
		command = " To do it: " + r.Fix
	}
	return advice + strings.NewReplacer(
		`"$KIND/$NAME"`, text.ShellWord(target.Resource+"/"+target.Name),
		`"$KIND"`, text.ShellWord(target.Resource),
		`"$NS"`, text.ShellWord(target.Namespace),
	).Replace(command)
}

// SplitAdvice parts the words of an Advice from its command, if it has one.
func SplitAdvice(advice string) (words, command string) {
	if before, after, ok := strings.Cut(advice, ": kubectl "); ok {
		return before + ":", "kubectl " + after
	}
	return advice, ""
}

// LinkUnder returns the reason's anchor in the runbook at base, or its upstream page if base is empty.
func (r *Reason) LinkUnder(base string) string {
	if base == "" {
		return r.Link
	}
	return base + "#" + strings.ToLower(r.Name)
}

// Package remedy turns a cause and the facts around it into steps.
// It reads nothing and changes nothing: the plugin prints the steps, or runs them.
//
// docs/repair.md has the conditions that every step meets.
package remedy

import (
	"cmp"

	"github.com/opreqstatus/opreq-status/internal/text"
)

// Step is one thing to do. Its JSON is a public contract.
type Step struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
	// Check is a command that only reads, and that shows whether the step is needed.
	Check string `json:"check,omitempty"`
	// Manual marks a person's step, with or without a command. Every other step has an Action.
	Manual bool `json:"manual,omitempty"`

	// Action is what Command does.
	Action *Action `json:"-"`
	// LeadsTo names the versions that the catalog offers for the step.
	// The same command gives another result if they change.
	LeadsTo string `json:"-"`
	// Leaves says what is missing after the step, until the repair is complete.
	Leaves string `json:"-"`
	// Unverifiable marks a person's step that no object shows as done.
	Unverifiable bool `json:"-"`
	// Afterwards marks a person's step that is still open when the request is available.
	Afterwards bool `json:"-"`
	// UpgradesFrom names a CSV that OLM is expected to replace after the step.
	UpgradesFrom string `json:"-"`
}

// Identity is the same for two steps that do the same thing.
func (s Step) Identity() string { return cmp.Or(s.Command, s.Text+s.Check) }

func byPerson(explanation string) Step { return Step{Text: text.Clean(explanation), Manual: true} }

func (s Step) withCommand(command string) Step {
	s.Command = command
	return s
}

func (s Step) unverifiable() Step {
	s.Unverifiable = true
	return s
}

func run(action Action, explanation string) Step {
	return Step{Text: text.Clean(explanation), Command: action.Command(), Action: &action}
}

// noting adds sentences to the text. Each begins with a space.
func (s Step) noting(sentences string) Step {
	s.Text += text.Clean(sentences)
	return s
}

// onceCreated is for a step on the Subscription that ODLM creates when it is woken.
func (s Step) onceCreated() Step {
	s.Action.Awaited = true
	s.Text = "Wait until ODLM has created the Subscription. " + s.Text
	return s
}

func (s Step) leaving(state string) Step {
	s.Leaves = text.Clean(state)
	return s
}

// Actions lists what the steps do.
func Actions(steps []Step) (actions []Action) {
	for _, step := range steps {
		if step.Action != nil {
			actions = append(actions, *step.Action)
		}
	}
	return actions
}

// handedOver makes a person's steps of those that the plugin would run.
func handedOver(steps []Step) (manual []Step) {
	for _, step := range steps {
		manual = append(manual, Step{Text: step.Text, Command: step.Command, Check: step.Check, Manual: true})
	}
	return manual
}

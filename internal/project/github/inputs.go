package github

import (
	"cmp"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
)

// defaultInputs guesses the inputs of a workflow that is checked by itself. Whoever starts it may give others.
func defaultInputs(triggers *doc.Node) table {
	inputs := table{}
	for _, trigger := range []string{"workflow_call", "workflow_dispatch"} {
		for _, input := range triggers.Get(trigger).Get("inputs").Entries() {
			kind, fallback := input.Value.Get("type").Scalar(), input.Value.Get("default")
			if options := input.Value.Get("options").Each(); len(options) > 0 {
				fallback = cmp.Or(fallback, options[0])
			}
			isOptionalSwitch := kind == "boolean" && input.Value.Get("required").Coerced() != "true"
			if fallback != nil || isOptionalSwitch {
				given := scope{templates: templates{}}.expand(fallback)
				inputs[strings.ToLower(input.Key)] = typed(given, kind).assuming(true)
			}
		}
	}
	return inputs
}

// typed converts a workflow's input to its declared type.
func typed(v value, kind string) value {
	switch {
	case kind != "boolean" && kind != "number":
		return v.asText()
	case !v.isKnown():
		return v
	case kind == "boolean":
		return boolean(surely(strings.EqualFold(v.String(), "true"), v.assumed))
	}
	return valueOf(&doc.Node{Kind: doc.Number, Text: cmp.Or(v.String(), "0")}, v.assumed)
}

// eventContext returns what a workflow's triggers tell of the github context.
func eventContext(triggers *doc.Node) table {
	inputs := defaultInputs(triggers)
	for name, v := range inputs {
		inputs[name] = v.asText() // The event holds even a boolean as text.
	}
	github := table{"event": table{"inputs": inputs.context(optional())}.context(optional())}
	events := triggers.Strings()
	for _, trigger := range triggers.Entries() {
		events = append(events, trigger.Key)
	}
	if len(events) == 1 && events[0] != "workflow_call" {
		github["event_name"] = text(events[0])
	}
	return github
}

// binding is one entry of a `with` or an `env`, or an input's default.
type binding struct {
	name  string
	value value
	at    *job.Link
}

func (b binding) jobValue() job.Value { return b.value.at(b.at) }

// bind evaluates a table of names and values as text. The table may itself be an expression,
// and isComplete is false if only a run knows its names.
func (s scope) bind(node *doc.Node, at *job.Link) (bindings []binding, isComplete bool) {
	entries := s.expand(node)
	for _, field := range entries.node.Fields {
		link := at.Then(placed(field.Value, node.Pos).Pos, "sets "+field.Key)
		bindings = append(bindings, binding{field.Key, s.expandText(field.Value).assuming(entries.assumed), link})
	}
	return bindings, entries.isKnown()
}

// bindInputs returns the inputs that a `with` gives, and the defaults of the other declared ones.
func (s scope) bindInputs(with, declarations *doc.Node, at *job.Link) []binding {
	bindings, isComplete := s.bind(with, at)
	isGiven := map[string]bool{}
	for _, b := range bindings {
		isGiven[strings.ToLower(b.name)] = true
	}
	for _, input := range declarations.Entries() {
		fallback := input.Value.Get("default")
		switch {
		case isGiven[strings.ToLower(input.Key)]:
		case !isComplete:
			bindings = append(bindings, binding{input.Key, unknown(), at.Then(with.Pos, "sets "+input.Key)})
		case fallback != nil:
			bindings = append(bindings, binding{input.Key, s.expandText(fallback), at.Then(fallback.Pos, "sets "+input.Key)})
		}
	}
	return bindings
}

func tableOf(bindings []binding) table {
	values := table{}
	for _, b := range bindings {
		values[strings.ToLower(b.name)] = b.value
	}
	return values
}

// record keeps variables or inputs as settings of the run. Those that a run may not reach are assumed.
func record(run *job.Run, bindings []binding) {
	for _, b := range bindings {
		setting := job.Setting{Name: b.name, Value: b.jobValue().Assuming(run.Reach() != job.Yes)}
		run.Settings = append(run.Settings, setting)
	}
}

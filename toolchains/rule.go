package toolchains

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/spelling"
)

// Rule is one cause of failure, with the bounds within which it holds.
type Rule struct {
	ID       string
	Stage    string // configure, compile, load or run
	Title    string
	Cause    string
	Fix      string   // advice that holds for every cell; Judge.Fixes finds a cell's own
	Signs    []string // text that the real error contains
	Sources  []string
	Position Position // zero for a built-in rule

	shared    []*condition // needed by every case
	cases     []ruleCase
	unless    []string // rules whose failure makes this one redundant
	gate      bool     // it guards the other rules, so passing it is not a check
	order     int      // findings of one severity are listed in the order of their rules
	subjects  []*subjectKind
	dependsOn []Key
}

type ruleCase struct {
	conditions     []*condition
	severity       Verdict // OK for a note
	message, error string
}

// Bound describes one case of a rule, for documentation.
type Bound struct {
	When     []string // "cuda <13"
	Severity Verdict  // OK for a note
	Error    string
}

// Bounds lists the cases in which the rule speaks.
func (r *Rule) Bounds() []Bound {
	var bounds []Bound
	for _, c := range r.cases {
		bound := Bound{Severity: c.severity, Error: c.error}
		for _, cond := range slices.Concat(r.shared, c.conditions) {
			bound.When = append(bound.When, cond.path.String()+" "+cond.text)
		}
		bounds = append(bounds, bound)
	}
	return bounds
}

// Keys lists the facts that can change what the rule says.
func (r *Rule) Keys() []Key { return slices.Clone(r.dependsOn) }

// Waiver keeps a rule's findings listed, but stops them from counting.
type Waiver struct {
	Rule     string
	Reason   string
	Position Position

	conditions []*condition
}

var severities = map[string]Verdict{"fail": Fail, "warn": Warn, "unknown": Unknown, "note": OK}

// decodeRule reads a [[rule]]. A built-in rule's conditions are compiled on
// first use, which keeps start-up short; a user's at once, to report mistakes.
func (k *Knowledge) decodeRule(node *doc.Node, isBuiltin bool) (*Rule, error) {
	err := node.Expect("a rule", "id", "stage", "title", "cause", "when", "severity", "message", "error",
		"fix", "signs", "source", "unless", "gate", "case")
	if err != nil {
		return nil, err
	}
	rule := &Rule{
		ID: node.Get("id").Scalar(), Stage: cmp.Or(node.Get("stage").Scalar(), "compile"),
		Title: cmp.Or(node.Get("title").Scalar(), node.Get("message").Scalar()),
		Cause: strings.Join(strings.Fields(node.Get("cause").Scalar()), " "), Fix: node.Get("fix").Scalar(),
		Signs: node.Get("signs").Strings(), Sources: node.Get("source").Strings(),
		unless: node.Get("unless").Strings(), gate: node.Get("gate").Scalar() == "true",
	}
	rule.order = len(k.rules)
	if !isBuiltin {
		rule.Position = Position(node.Pos)
	}
	if rule.ID == "" {
		return nil, node.Pos.Errorf("a rule needs an id")
	}
	rule.shared, err = k.decodeWhen(node.Get("when"), isBuiltin)
	if err != nil {
		return nil, err
	}
	cases := node.Get("case").Each()
	if len(cases) == 0 && isBuiltin && rule.shared == nil {
		return rule, nil // the engine itself raises it
	}
	if len(cases) == 0 {
		cases = []*doc.Node{{Kind: doc.Map, Pos: node.Pos}}
	}
	for _, caseNode := range cases {
		c, err := k.decodeCase(node, caseNode, isBuiltin)
		if err != nil {
			return nil, err
		}
		if len(rule.shared)+len(c.conditions) == 0 {
			return nil, node.Pos.Errorf(`rule %q needs a condition, such as when = { compiler = "gcc <10" }`, rule.ID)
		}
		rule.cases = append(rule.cases, c)
		rule.reads(c.conditions)
	}
	rule.reads(rule.shared)
	return rule, nil
}

func (k *Knowledge) decodeCase(rule, node *doc.Node, isBuiltin bool) (c ruleCase, err error) {
	if err := node.Expect("a case", "when", "severity", "message", "error"); err != nil {
		return c, err
	}
	inherit := func(key string) *doc.Node { return cmp.Or(node.Get(key), rule.Get(key)) }
	c.message, c.error, c.severity = inherit("message").Scalar(), inherit("error").Scalar(), Fail
	if c.message == "" {
		c.message = "the cell meets the rule " + rule.Get("id").Scalar()
	}
	if name := inherit("severity"); name != nil {
		var ok bool
		c.severity, ok = severities[strings.ToLower(name.Text)]
		if !ok {
			return c, name.Pos.Errorf("unknown severity %q%s", name.Text, spelling.Hint(name.Text, []string{"fail", "warn", "unknown", "note"}))
		}
	}
	c.conditions, err = k.decodeWhen(node.Get("when"), isBuiltin)
	return c, err
}

func (r *Rule) reads(conditions []*condition) {
	for _, cond := range conditions {
		for _, kind := range cond.subjects() {
			if !slices.ContainsFunc(r.subjects, kind.is) {
				r.subjects = append(r.subjects, kind)
				r.dependsOn = union(r.dependsOn, kind.dependsOn)
			}
		}
	}
}

func (k *Knowledge) decodeWaiver(node *doc.Node) (*Waiver, error) {
	if err := node.Expect("a waiver", "rule", "when", "reason"); err != nil {
		return nil, err
	}
	waiver := &Waiver{Rule: node.Get("rule").Scalar(), Reason: node.Get("reason").Scalar(), Position: Position(node.Pos)}
	if waiver.Rule == "" || waiver.Reason == "" {
		return nil, node.Pos.Errorf("a waiver needs a rule and a reason")
	}
	if k.Rule(waiver.Rule) == nil {
		var ids []string
		for _, rule := range k.rules {
			ids = append(ids, rule.ID)
		}
		return nil, node.Get("rule").Pos.Errorf("no rule has the id %q%s", waiver.Rule, spelling.Hint(waiver.Rule, ids))
	}
	var err error
	waiver.conditions, err = k.decodeWhen(node.Get("when"), false)
	return waiver, err
}

// union returns a, or a copy with b's other elements after it.
func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, element := range b {
		if !slices.Contains(a, element) {
			a = append(a, element)
		}
	}
	return a
}

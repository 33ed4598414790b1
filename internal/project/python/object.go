package python

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// maxItems bounds a list, so that one which is added to itself cannot double without end.
const maxItems = 2000

type objectKind uint8

const (
	unknownObject objectKind = iota
	textObject               // a string; one that is unset is None
	numberObject
	boolObject
	listObject
	dictObject
	extensionObject // Its items are the arguments that made it.
	functionObject
	symbolObject // a name from a module that is not read, such as os.environ
)

// object is a Python value, as far as the file tells it. Lists and dictionaries are changed in place.
type object struct {
	kind  objectKind
	text  job.Value
	truth job.Truth // of a bool, and the best guess about something unknown
	items []item
	code  *statement
}

// item is an element of a list, an entry of a dictionary or an argument.
type item struct {
	key     string
	value   *object
	present job.Truth
}

func unknown() *object { return guess(job.Maybe) }

// guess returns something unknown that is true with the given truth.
func guess(truth job.Truth) *object { return &object{text: job.Unknown(nil), truth: truth} }

func textOf(v job.Value) *object { return &object{kind: textObject, text: v} }

func none() *object { return textOf(job.Value{}) }

func boolOf(truth job.Truth) *object {
	text := job.Either(truth, job.Text("True", nil), job.Text("False", nil))
	return &object{kind: boolObject, truth: truth, text: text}
}

func container(kind objectKind, items []item) *object {
	if len(items) > maxItems {
		items = append(items[:maxItems:maxItems], item{value: unknown(), present: job.Maybe})
	}
	return &object{kind: kind, items: items, text: job.Unknown(nil)}
}

func listOf(values []job.Value) *object {
	items := make([]item, len(values))
	for i, v := range values {
		items[i] = item{value: textOf(v), present: job.Is(true, v.With(""))}
	}
	return container(listObject, items)
}

// str returns the object as str() would.
func (o *object) str() job.Value {
	switch {
	case o.kind == symbolObject || o.kind == extensionObject:
		return job.Unknown(nil)
	case !o.text.IsSet:
		return o.text.With("None")
	}
	return o.text
}

func (o *object) isTrue() job.Truth {
	switch o.kind {
	case textObject:
		if strings.Trim(o.text.Text, job.Hole) != "" {
			return job.Is(true, o.text.With(""))
		}
		return job.Is(false, o.text)
	case numberObject:
		return job.Is(o.text.Text != "0", o.text)
	case listObject, dictObject:
		truth := job.No
		for _, i := range o.items {
			truth = truth.Or(i.present)
		}
		return truth
	case extensionObject, functionObject:
		return job.Yes
	case symbolObject:
		return job.Maybe
	}
	return o.truth
}

// elements returns what a loop over the object gives, each no surer than present.
func (o *object) elements(present job.Truth) []item {
	if o.kind != listObject && o.kind != dictObject {
		return []item{{value: unknown(), present: present.And(job.Maybe)}}
	}
	items := slices.Clone(o.items)
	for i := range items {
		items[i].present = items[i].present.And(present)
	}
	return items
}

// get returns the value under a key, or nil. An entry whose key is not known may be that one.
func (o *object) get(key string) *object {
	var found *object
	for _, i := range o.items {
		switch {
		case i.key == key && found == nil:
			found = either(i.present, i.value, nil)
		case i.key == key:
			found = either(i.present, i.value, found)
		case i.key == job.Hole:
			found = either(job.Unlikely, unknown(), found)
		}
	}
	return found
}

// either returns yes where the condition holds and no where it does not. A nil no is a name that is not bound.
func either(condition job.Truth, yes, no *object) *object {
	switch {
	case condition == job.Yes || yes == no:
		return yes
	case condition == job.No:
		return no
	case no == nil && yes.kind == listObject:
		return container(listObject, append(yes.elements(condition), item{value: unknown(), present: job.Unlikely}))
	case no == nil && yes.kind == textObject:
		return textOf(yes.text.Assuming(true))
	case no == nil:
		return yes
	case condition == job.Maybe && no.kind == textObject && no.text.Text != "" &&
		strings.HasPrefix(yes.text.Text, no.text.Text+" "): // Words may have been added to a command line.
		return textOf(no.text.With(no.text.Text + " " + job.Hole).Assuming(yes.text.Assumed))
	case yes.kind == no.kind && (yes.kind == textObject || yes.kind == numberObject):
		return &object{kind: yes.kind, text: job.Either(condition, yes.text, no.text)}
	case yes.kind == listObject || no.kind == listObject:
		return container(listObject, mergeItems(condition, yes, no))
	case yes.kind == dictObject && no.kind == dictObject:
		return container(dictObject, append(no.elements(condition.Not()), yes.elements(condition)...))
	}
	truth := condition.And(yes.isTrue()).Or(condition.Not().And(no.isTrue())).Or(yes.isTrue().And(no.isTrue()))
	if yes.kind == boolObject && no.kind == boolObject {
		return boolOf(truth)
	}
	return guess(truth)
}

// mergeItems joins the items of two lists, of which a run has one. What both hold is as sure as it was.
func mergeItems(condition job.Truth, yes, no *object) []item {
	items := yes.elements(condition)
	position := map[*object]int{}
	for i, element := range items {
		position[element.value] = i
	}
	for _, other := range no.elements(job.Yes) {
		if i, isShared := position[other.value]; isShared {
			items[i].present = items[i].present.Or(yes.items[i].present.And(other.present))
			items[i].present = items[i].present.Or(other.present.And(condition.Not()))
		} else {
			other.present = other.present.And(condition.Not())
			items = append(items, other)
		}
	}
	return items
}

// blur records that something which is not followed may have changed a list or a dictionary.
func (o *object) blur() {
	if o.kind == listObject || o.kind == dictObject {
		o.items = container(o.kind, append(o.elements(job.Likely), item{job.Hole, unknown(), job.Unlikely})).items
	}
}

func equal(a, b *object) job.Truth {
	isNone := func(o *object) bool { return o.kind == textObject && !o.text.IsSet && !o.text.Assumed }
	isScalar := func(o *object) bool { return o.kind == textObject || o.kind == numberObject || o.kind == boolObject }
	switch {
	case isNone(b) && a.kind == unknownObject:
		return a.truth.Not().Or(job.Unlikely).And(job.Likely)
	case isNone(b) && (a.kind == listObject || a.kind == dictObject):
		return job.Unlikely
	case a.kind == b.kind && isScalar(a):
		return job.Is(a.text.Text == b.text.Text && a.text.IsSet == b.text.IsSet, a.text, b.text)
	}
	return job.Maybe
}

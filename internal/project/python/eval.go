package python

import (
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (in *interpreter) eval(n *node) *object {
	if in.steps++; in.steps > maxSteps {
		in.isUnsure = true
		return unknown()
	}
	switch n.kind {
	case nameNode:
		return in.lookUp(n.text)
	case numberNode:
		return &object{kind: numberObject, text: job.Text(n.text, nil)}
	case stringNode:
		return textOf(job.Text(n.text, in.link(n, "gives a build setting")))
	case concatNode:
		parts := make([]job.Value, len(n.kids))
		for i, kid := range n.kids {
			parts[i] = in.eval(kid).str()
		}
		return textOf(job.Join("", parts...))
	case listNode:
		return in.collect(listObject, n.kids)
	case dictNode:
		return in.collect(dictObject, n.kids)
	case attributeNode:
		return in.attribute(in.eval(n.kids[0]), n.text)
	case indexNode:
		return in.index(in.eval(n.kids[0]), in.key(n))
	case callNode:
		return in.callOf(n)
	case choiceNode:
		return in.choose(in.eval(n.kids[1]).isTrue(), n.kids[0], n.kids[2])
	case "not":
		return boolOf(in.eval(n.kids[0]).isTrue().Not())
	case "and", "or":
		return in.logical(n)
	case "=", ":=":
		value := in.eval(n.kids[1])
		in.assign(n.kids[0], value)
		return value
	case "+=", "-=", "*=", "/=", "|=", "&=", "%=", "as":
		in.update(n)
	case "==", "!=", "is", "in", "+", "/", "%":
		return in.operate(n.kind, in.eval(n.kids[0]), in.eval(n.kids[1]))
	default: // It may still make an extension, as a comprehension does.
		for _, kid := range n.kids {
			in.under(job.Likely, func() { in.eval(kid) })
		}
	}
	return unknown()
}

func (in *interpreter) update(n *node) {
	left := in.eval(n.kids[0])
	switch {
	case n.kind == "as":
		in.assign(n.kids[1], unknown())
	case n.kind == "+=" && left.kind == listObject:
		in.extend(left, in.eval(n.kids[1]).elements(in.reach))
	default:
		in.assign(n.kids[0], in.operate(n.kind[:1], left, in.eval(n.kids[1])))
	}
}

func (in *interpreter) extend(o *object, items []item) {
	in.steps += len(items)
	o.items = container(o.kind, append(o.items, items...)).items
}

func (in *interpreter) lookUp(name string) *object {
	for _, names := range []map[string]*object{in.frame.names, in.globals} {
		if found := names[name]; found != nil {
			return found
		}
	}
	switch name {
	case "True", "False":
		return boolOf(job.Is(name == "True"))
	case "None":
		return none()
	case "__name__":
		return textOf(job.Text("__main__", nil))
	case "__file__":
		return textOf(inFolder(in.dir, "setup.py"))
	}
	return in.symbol(name)
}

func (in *interpreter) attribute(owner *object, name string) *object {
	switch owner.kind {
	case symbolObject:
		return in.symbol(owner.text.Text + "." + name)
	case extensionObject: // The script may change what it is given.
		in.isUnsure = true
	}
	return unknown()
}

// key returns the text between an index's brackets, or a hole.
func (in *interpreter) key(n *node) string {
	if len(n.kids) == 2 {
		if key := in.eval(n.kids[1]).str(); key.IsCertain() {
			return key.Text
		}
	}
	return job.Hole
}

func (in *interpreter) index(owner *object, key string) *object {
	if isEnviron(owner) {
		return in.variable(job.Text(key, nil), unknown())
	}
	if owner.kind != dictObject || key == job.Hole {
		return unknown()
	}
	// The entry itself is returned, since the script may add to it.
	var entries []item
	for _, entry := range owner.items {
		if entry.key == key {
			entries = append(entries, entry)
		}
	}
	switch len(entries) {
	case 0:
		return unknown()
	case 1:
		return entries[0].value
	}
	merged := owner.get(key)
	in.extend(owner, []item{{key, merged, job.Yes}})
	return merged
}

// collect evaluates the items of a list, a dictionary or a call.
func (in *interpreter) collect(kind objectKind, nodes []*node) *object {
	all := container(kind, nil)
	for _, n := range nodes {
		entry := item{present: job.Yes}
		switch n.kind {
		case spreadNode:
			spread := in.eval(n.kids[0])
			items := spread.elements(job.Yes)
			if spread.kind != listObject && spread.kind != dictObject {
				items[0].key = job.Hole
			}
			in.extend(all, items)
			continue
		case keywordNode:
			entry.key, entry.value = n.text, in.eval(n.kids[0])
		case pairNode:
			entry.key, entry.value = in.eval(n.kids[0]).str().Text, in.eval(n.kids[1])
		default:
			entry.value = in.eval(n)
		}
		in.extend(all, []item{entry})
	}
	return all
}

func (in *interpreter) choose(condition job.Truth, first, second *node) *object {
	yes, no := unknown(), unknown()
	in.under(condition, func() { yes = in.eval(first) })
	in.under(condition.Not(), func() { no = in.eval(second) })
	return either(condition, yes, no)
}

func (in *interpreter) logical(n *node) *object {
	left, right := in.eval(n.kids[0]), unknown()
	goesOn := left.isTrue()
	if n.kind == "or" {
		goesOn = goesOn.Not()
	}
	in.under(goesOn, func() { right = in.eval(n.kids[1]) })
	switch {
	case goesOn.IsCertain() || left.kind == textObject && right.kind == textObject:
		return either(goesOn, right, left)
	case n.kind == "or":
		return guess(left.isTrue().Or(right.isTrue()))
	}
	return guess(left.isTrue().And(right.isTrue()))
}

func (in *interpreter) operate(operator string, left, right *object) *object {
	hasText := left.kind == textObject || right.kind == textObject
	switch {
	case operator == "==" || operator == "is":
		return boolOf(equal(left, right))
	case operator == "!=":
		return boolOf(equal(left, right).Not())
	case operator == "in":
		return boolOf(in.contains(right, left))
	case operator == "+" && (left.kind == listObject || right.kind == listObject):
		sum := container(listObject, nil)
		in.extend(sum, append(left.elements(job.Yes), right.elements(job.Yes)...))
		return sum
	case operator == "+" && hasText:
		return textOf(job.Join("", left.str(), right.str()))
	case operator == "/" && hasText:
		return textOf(job.Join("/", left.str(), right.str()))
	case operator == "%" && left.kind == textObject:
		text := left.text.Text
		if strings.Count(text, "%") == 1 && strings.Contains(text, "%s") {
			return textOf(left.text.With(strings.Replace(text, "%s", right.str().Text, 1)).Assuming(right.text.Assumed))
		}
		before, _, _ := strings.Cut(text, "%")
		return textOf(left.text.With(before + job.Hole))
	}
	return unknown()
}

func (in *interpreter) contains(whole, part *object) job.Truth {
	switch {
	case isEnviron(whole):
		v := in.Env.Get(part.str().Text)
		return job.Is(v.IsSet, v, part.str())
	case whole.kind == textObject:
		return job.Is(strings.Contains(whole.text.Text, part.str().Text), whole.text, part.str())
	case whole.kind != listObject:
		return job.Maybe
	}
	found := job.No
	for _, element := range whole.items {
		found = found.Or(element.present.And(equal(part, element.value)))
	}
	return found
}

// integer follows int().
func integer(o *object) *object {
	text := o.str()
	if o.kind == boolObject || o.kind == unknownObject {
		return guess(o.isTrue())
	}
	number, err := strconv.Atoi(strings.TrimSpace(text.Text))
	if err != nil {
		return unknown()
	}
	return &object{kind: numberObject, text: text.With(strconv.Itoa(number))}
}

package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/envprobe/envprobe/internal/project/job"
)

func (sh *shell) assign(a *syntax.Assign) { sh.prepare(a, false)() }

// prepare expands the right side of an assignment, and returns the step that assigns it.
func (sh *shell) prepare(a *syntax.Assign, isAssociative bool) func() {
	name := a.Name.Value
	at := sh.link(a, "sets "+name)
	if a.Array != nil {
		l := sh.array(a, isAssociative, at)
		return func() { sh.setList(name, l) }
	}
	v := sh.assignedText(a.Value)
	if a.Index == nil {
		return func() { sh.assignText(name, v, a.Append, at) }
	}
	return func() {
		l := sh.list(name)
		key := sh.key(l, a.Index)
		if a.Append {
			v = job.Join("", l.at(l.find(key.Text)), v)
		}
		sh.setList(name, l.with(key, setAt(name, v, at)))
	}
}

func (sh *shell) assignText(name string, v job.Value, appends bool, at *job.Link) {
	if appends && sh.state.Get(attributePrefix+name).Text == "i" {
		v = job.Join("+", sh.get(name), v)
	} else if appends {
		v = job.Join("", sh.get(name), v)
	}
	sh.set(name, setAt(name, v, at))
}

func (sh *shell) array(a *syntax.Assign, isAssociative bool, at *job.Link) list {
	before := sh.list(a.Name.Value)
	l := list{isAssociative: isAssociative || before.isAssociative}
	if a.Append {
		before.isAssociative, before.items = l.isAssociative, slices.Clone(before.items)
		l = before
	}
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			v := setAt(a.Name.Value, sh.assignedText(element.Value), at)
			l = l.with(sh.key(l, element.Index), v)
			continue
		}
		words := sh.fields(element.Value)
		for i := range words.items {
			words.items[i].At = at
		}
		if l.keys == nil && !l.isAssociative {
			l.addAll(words)
			continue
		}
		for _, w := range words.items {
			l = l.with(job.Text(l.nextKey(), nil).Assuming(words.isGuess || l.isAssociative), w.Value)
		}
	}
	return l
}

func (sh *shell) key(l list, index syntax.ArithmExpr) job.Value {
	if !l.isAssociative {
		return sh.arithmetic(index)
	}
	if w, isWord := index.(*syntax.Word); isWord {
		return sh.expand(w)
	}
	// The parser reads a key such as gcc-12 as a subtraction.
	if b, isBinary := index.(*syntax.BinaryArithm); isBinary {
		return job.Join(b.Op.String(), sh.key(l, b.X), sh.key(l, b.Y))
	}
	return job.Unknown(nil)
}

// declaration is an export, local, declare, typeset or readonly with its flags.
type declaration struct {
	command string
	flags   string
	at      *job.Link
}

func (d declaration) has(flags string) bool { return strings.ContainsAny(d.flags, flags) }

func (sh *shell) declare(clause *syntax.DeclClause) result {
	d := declaration{command: clause.Variant.Value, at: sh.link(clause, "declares a variable")}
	var steps []func()
	for _, a := range clause.Args {
		switch {
		case a.Name == nil:
			for _, w := range sh.fields(a.Value).values() {
				steps = append(steps, sh.declareWord(&d, w))
			}
		case a.Naked:
			steps = append(steps, func() { sh.declareName(d, a.Name.Value, nil) })
		default:
			assign := sh.prepare(a, d.has("A"))
			steps = append(steps, func() { sh.declareName(d, a.Name.Value, assign) })
		}
	}
	if d.command == "export" && d.has("f") {
		sh.setOption(exportsFunctions, true)
		return success
	}
	if d.has("pfF") || len(clause.Args) == 0 {
		sh.print(job.Unknown(d.at))
		return result{status: job.Likely}
	}
	for _, step := range steps {
		step()
	}
	return success
}

// declareWord reads an argument that only expansion makes into a flag, a name or an assignment.
func (sh *shell) declareWord(d *declaration, w job.Value) func() {
	if strings.HasPrefix(w.Text, "-") {
		d.flags += w.Text
		return func() {}
	}
	name, text, hasValue := strings.Cut(w.Text, "=")
	name, appends := strings.CutSuffix(name, "+")
	return func() {
		switch {
		case !syntax.ValidName(name):
			why := reworded(d.at, "could not tell which variable is set")
			sh.Note(why)
			sh.doubt(why)
		case hasValue:
			sh.declareName(*d, name, func() { sh.assignText(name, w.With(text), appends, d.at) })
		default:
			sh.declareName(*d, name, nil)
		}
	}
}

func (sh *shell) declareName(d declaration, name string, assign func()) {
	isLocal := d.command != "export" && d.command != "readonly" && !d.has("g")
	if isLocal && sh.frame != nil && sh.frame.isFunction {
		sh.makeLocal(name)
	}
	if d.has("aA") && !sh.own.Get(listPrefix+name).IsSet {
		l := sh.list(name)
		l.isAssociative = d.has("A")
		if l.isAssociative {
			l = list{isAssociative: true}
		}
		sh.setList(name, l)
	}
	if d.command == "export" && d.has("n") {
		v := sh.get(name)
		sh.unset(name)
		sh.put(sh.own, name, v)
		return
	}
	if i := strings.IndexAny(d.flags, "ilun"); i >= 0 {
		sh.state.Set(attributePrefix+name, job.Text(d.flags[i:i+1], d.at))
	}
	if assign != nil {
		assign()
	}
	if d.command == "export" || d.has("x") {
		sh.export(name)
	}
}

// withAttribute returns what a variable that was declared with -i, -l, -u or -n makes of a value.
func (sh *shell) withAttribute(attribute, v job.Value) job.Value {
	switch attribute.Text {
	case "i":
		number := sh.arithmeticText(v, 0)
		v = v.With(number.Text).Assuming(number.Assumed)
	case "l":
		v = v.With(strings.ToLower(v.Text))
	case "u":
		v = v.With(strings.ToUpper(v.Text))
	default: // A reference to another variable is not followed.
		sh.doubt(reworded(attribute.At, "could not follow a reference to a variable"))
		return job.Unknown(v.At)
	}
	return v.Assuming(attribute.Assumed)
}

func (sh *shell) makeLocal(name string) {
	f := sh.frame
	isSaved := slices.ContainsFunc(f.locals, func(s saved) bool { return s.name == name })
	if isSaved {
		return
	}
	s := sh.save(name)
	if sh.branches > f.branches { // On another way through the function, the outer variable may be assigned.
		s.exported.Assumed, s.own.Assumed = s.exported.IsSet || s.exported.Assumed, true
		s.array.Assumed = s.array.IsSet
	}
	f.locals = append(f.locals, s)
	isExported := sh.isExported(name)
	sh.unset(name)
	if isExported > job.No {
		sh.state.Set(exportPrefix+name, job.Value{IsSet: true, Assumed: isExported != job.Yes})
		sh.Env.Set(name, s.exported.Assuming(true)) // Programs see the outer value until the local one is set.
	}
}

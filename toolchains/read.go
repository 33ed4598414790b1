package toolchains

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Undefined is the value of a define.NAME fact whose compiler lacks the macro.
const Undefined = "undefined"

type factReader func(k *Knowledge, text string) (*subject, error)

// readerFor returns the reader of a key's spellings. It is given lower-case text, and returns nil for "none".
func readerFor(key Key) factReader {
	switch key {
	case CUDA, CUDAHome, CUDAOnPath:
		return (*Knowledge).readCUDA
	case Compiler, CUDAHost:
		return (*Knowledge).readCompiler
	case CUDACompiler:
		return (*Knowledge).readCUDACompiler
	case Std:
		return (*Knowledge).readStd
	case Arch:
		return (*Knowledge).readArch
	case Libstdcxx, CUDALibstdcxx, RunLibstdcxx:
		return (*Knowledge).readLibstdcxx
	case Glibc, CUDAGlibc, RunGlibc:
		return (*Knowledge).readGlibc
	case OS, RunOS:
		return (*Knowledge).readOS
	case Image:
		return (*Knowledge).readImage
	case CPU:
		return (*Knowledge).readCPU
	case AllowUnsupported:
		return (*Knowledge).readSwitch
	case CXX11ABI:
		return (*Knowledge).readABI
	case CMake, NCCL:
		return plainVersion(string(key), "3.22")
	case Python:
		return (*Knowledge).readPython
	case Torch:
		return (*Knowledge).readTorch
	case CuDNN:
		return (*Knowledge).readCuDNN
	case Driver, KernelModule, Libcuda:
		return (*Knowledge).readDriver
	case GPU:
		return (*Knowledge).readGPU
	case CUDACompat:
		return (*Knowledge).readCompat
	}
	return nil
}

func (k *Knowledge) read(key Key, text string) (*subject, error) {
	reader := readerFor(key)
	if reader == nil {
		return single(scalarValue(text), nil), nil
	}
	text = strings.ToLower(strings.Join(strings.Fields(strings.Trim(text, " \t\n,;")), " "))
	if text == "" {
		return nil, nil
	}
	return reader(k, text)
}

// readFact returns the fact's subject, and the findings that the fact alone gives.
func (k *Knowledge) readFact(fact *Fact) (*subject, []*Finding) {
	var problems []*Finding
	raise := func(rule string, severity Verdict, message string) {
		if fact.Basis != Assumed {
			problems = append(problems, &Finding{Rule: k.Rule(rule), Severity: severity, Keys: []Key{fact.Key}, Message: message})
		}
	}
	if o := fact.Objection; o != nil && k.Rule(o.Rule) != nil {
		raise(o.Rule, o.Severity, o.Message)
	}
	if fact.Value == "" && fact.Objection != nil { // The objection says why there is no value.
		return nil, problems
	}
	s, err := k.read(fact.Key, fact.Value)
	if err != nil {
		raise(ruleUnreadable, Unknown, fmt.Sprintf("%s: %v", fact.Key, err))
	}
	if s == nil {
		return nil, problems
	}
	s.keys = []Key{fact.Key}
	if fact.Basis == Assumed {
		s.basis, s.assumption = Assumed, Describe(fact.Key, s.text)
	}
	k.applyDetails(s, fact)
	if s.beyond != "" {
		raise(ruleNotInData, Unknown, s.beyond)
	}
	return s, problems
}

// applyDetails lets what a probe saw outrank the data.
func (k *Knowledge) applyDetails(s *subject, fact *Fact) {
	details := columns{}
	for name, text := range fact.Details {
		v := scalarValue(text)
		v.list = strings.Fields(text)
		details[name] = v
	}
	if fact.Basis == Probed {
		details["probed"] = scalarValue("true")
	}
	if sm, ok := fact.Details["sm"]; ok && fact.Key == GPU {
		if number, _, ok := parseTarget(sm); ok {
			s.readings, s.beyond = k.gpuOf(s.text, number, s.first().columns["class"]).readings, ""
		}
	}
	// The probe has seen what the missing row would have said.
	if fact.Key == CUDA && details["gcc_max"].text != "" || fact.Key == Driver && details["cuda"].text != "" || fact.Key == OS && fact.Basis == Probed {
		s.beyond = ""
	}
	for i := 0; i < len(s.readings) && len(details) > 0; i++ {
		s.readings[i].columns = details.over(s.readings[i].columns)
	}
}

// Value is a fact's text, understood.
type Value struct {
	Text    string // the usual spelling: "gcc 13" for g++-13; empty for "none"
	Name    string // the family, where the key has them: "gcc", "ubuntu"
	Version string // the numbers alone
	Known   bool   // the data covers it

	subject *subject
}

// Read understands a value of the key, or says how it should be written.
func (k *Knowledge) Read(key Key, text string) (Value, error) {
	k.memo.Lock()
	defer k.memo.Unlock()
	known, ok := k.memo.seen[Change{key, text}]
	if ok {
		return known.value, known.err
	}
	// A log that names things without end must not fill the memory.
	const mostKept = 1 << 14
	if k.memo.seen == nil || len(k.memo.seen) == mostKept {
		k.memo.seen = map[Change]readResult{}
	}
	s, err := k.read(key, text)
	if s != nil {
		_, version := splitName(s.text)
		known.value = Value{Text: s.text, Name: s.first().name, Version: version, Known: s.beyond == "", subject: s}
	}
	k.memo.seen[Change{key, text}] = readResult{known.value, err}
	return known.value, err
}

// readMemo lets each spelling be read once, however many cells repeat it.
type readMemo struct {
	sync.Mutex
	seen map[Change]readResult
}

type readResult struct {
	value Value
	err   error
}

// Detail returns a column of the value's row in the data, or "" where its readings differ in it.
func (v Value) Detail(column string) string {
	text := v.subject.first().columns[column].text
	if text != "" && slices.ContainsFunc(v.subject.readings, func(r reading) bool { return r.columns[column].text != text }) {
		return ""
	}
	return text
}

// Target is one GPU target of an arch value.
type Target struct {
	Name         string // "90a", or a keyword such as "native"
	Machine, PTX bool
}

// Targets lists the GPU targets of an arch value.
func (v Value) Targets() []Target {
	var targets []Target
	for i := 0; v.subject != nil && v.subject.isList && i < len(v.subject.readings); i++ {
		r := v.subject.readings[i]
		targets = append(targets, Target{strings.TrimPrefix(r.text, "sm_"), r.columns["machine"].name == "true", r.columns["ptx"].name == "true"})
	}
	return targets
}

// Admits reports whether other may be what v describes: "gcc 13" admits "gcc 13.2.0", and "12.4.1" admits "12.4.131".
func (v Value) Admits(other Value) bool {
	if v.subject == nil || other.subject == nil {
		return v.subject == other.subject
	}
	for _, mine := range v.subject.readings {
		for _, theirs := range other.subject.readings {
			wanted, had := cmp.Or(mine.span, mine.columns["unreleased"].span), cmp.Or(theirs.span, theirs.columns["unreleased"].span)
			sameVersion := !wanted.isSet() || !had.isSet() || wanted.overlaps(had)
			flavour := mine.columns["flavour"].text
			if mine.name == theirs.name && sameVersion && (flavour == "" || flavour == theirs.columns["flavour"].text) {
				return true
			}
		}
	}
	return false
}

// contains reports whether all of other is within v.
func (v Value) contains(other Value) bool {
	return other.subject != nil && other.subject.first().span.isSet() && v.Admits(other) &&
		v.subject.first().span.first <= other.subject.first().span.first &&
		other.subject.readings[len(other.subject.readings)-1].span.last <= v.subject.readings[len(v.subject.readings)-1].span.last
}

// Compare orders two values of one family by version.
func (v Value) Compare(other Value) int {
	return cmp.Compare(v.subject.first().span.first, other.subject.first().span.first)
}

// pattern reads a plain value in a condition.
func (k *Knowledge) pattern(key Key, text string) (value, error) {
	s, err := k.read(key, text)
	if s == nil {
		return value{}, err
	}
	v := s.first().value
	v.span.last = s.readings[len(s.readings)-1].span.last
	return v, nil
}

// canonicalName reads the name before a range, as in "g++ <10".
func (k *Knowledge) canonicalName(key Key, name string) (string, error) {
	if key != Compiler && key != CUDAHost && key != OS && key != RunOS {
		return "", nil
	}
	v, err := k.pattern(key, name)
	return v.name, err
}

func isNone(text string) bool {
	return slices.Contains([]string{"none", "cpu", "no", "false", "off", "null", "n/a", "cpuonly", "cpu-only"}, text)
}

func malformed(text, what, examples string) error {
	return fmt.Errorf("%q is not %s; write it like %s", text, what, examples)
}

// readVersion reads a version that may follow one of the names.
func readVersion(text string, names ...string) (v value, parts []int, ok bool) {
	name, rest := splitName(text)
	if name != "" && name != "v" && !slices.Contains(names, name) {
		return v, nil, false
	}
	v.text, parts, ok = cleanVersion(rest)
	if ok {
		v.span = spanOf(parts...)
	}
	return v, parts, ok
}

func plainVersion(name, example string) factReader {
	return func(_ *Knowledge, text string) (*subject, error) {
		v, _, ok := readVersion(text, name)
		if !ok && !isNone(text) {
			return nil, malformed(text, "a version", example)
		}
		if !ok {
			return nil, nil
		}
		return single(v, nil), nil
	}
}

func (k *Knowledge) readSwitch(text string) (*subject, error) {
	switch text {
	case "true", "1", "on", "yes":
		return single(scalarValue("true"), nil), nil
	case "false", "0", "off", "no":
		return nil, nil
	}
	return nil, malformed(text, "a switch", "true or false")
}

package toolchains

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
)

// DataDate is the day on which the built-in data was last checked against its sources.
const DataDate = "2026-12-25"

//go:embed data
var data embed.FS

// Knowledge is a set of tables, rules and waivers. It never changes, and is safe for concurrent use.
type Knowledge struct {
	tables  map[string]func() table // read on first use: most matrices need few of them
	rules   []*Rule
	waivers []*Waiver
	gpus    func() map[string]*row
	memo    readMemo
}

// Builtin returns the knowledge that ships with this release.
func Builtin() *Knowledge { return builtin() }

var builtin = sync.OnceValue(func() *Knowledge {
	k := &Knowledge{tables: map[string]func() table{}}
	for name := range tableColumns {
		k.tables[name] = sync.OnceValue(func() table {
			return must(table(nil).merge(name, embedded("data/"+name+".toml").Get(name)))
		})
	}
	k.gpus = sync.OnceValue(k.indexGPUs)
	// Nearly every use needs these two, and reading them beside the rules shortens start-up.
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { k.table("cuda"); k.table("compiler") })
	for _, file := range must(fs.Glob(data, "data/rules/*.toml")) {
		for _, node := range embedded(file).Get("rule").Each() {
			k.rules = append(k.rules, must(k.decodeRule(node, true)))
		}
	}
	return k
})

func embedded(file string) *doc.Node { return must(doc.IndexTOML(file, must(data.ReadFile(file)))) }

// must is for the embedded data, all of which the tests read.
func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Errorf("envprobe's built-in data is broken: %w", err))
	}
	return v
}

func (k *Knowledge) table(name string) table { return k.tables[name]() }

// Extend returns k with the tables, rules and waivers of a TOML document added.
// A rule or a row's column replaces an earlier one of the same name. Top-level
// keys listed in foreign are the caller's to read; any other unknown key is an error.
func (k *Knowledge) Extend(file string, source []byte, foreign ...string) (*Knowledge, error) {
	root, err := doc.ParseTOML(file, source)
	if err != nil {
		return nil, err
	}
	allowed := slices.Concat(slices.Collect(maps.Keys(tableColumns)), []string{"rule", "waive"}, foreign)
	if err := root.Expect("the file", allowed...); err != nil {
		return nil, err
	}
	extended := &Knowledge{tables: maps.Clone(k.tables), rules: slices.Clone(k.rules), waivers: slices.Clone(k.waivers)}
	extended.gpus = sync.OnceValue(extended.indexGPUs)
	for _, field := range root.Fields {
		if tableColumns[field.Key] == nil {
			continue
		}
		merged, err := k.table(field.Key).merge(field.Key, field.Value)
		if err != nil {
			return nil, err
		}
		extended.tables[field.Key] = func() table { return merged }
	}
	if err := extended.addRules(root.Get("rule")); err != nil {
		return nil, err
	}
	for _, node := range root.Get("waive").Each() {
		waiver, err := extended.decodeWaiver(node)
		if err != nil {
			return nil, err
		}
		extended.waivers = append(extended.waivers, waiver)
	}
	return extended, nil
}

func (k *Knowledge) addRules(nodes *doc.Node) error {
	seen := map[string]bool{}
	for _, node := range nodes.Each() {
		rule, err := k.decodeRule(node, false)
		if err != nil {
			return err
		}
		if seen[rule.ID] {
			return node.Pos.Errorf("a second rule with the id %q", rule.ID)
		}
		seen[rule.ID] = true
		if i := slices.Index(k.rules, k.Rule(rule.ID)); i >= 0 {
			k.rules[i] = rule
		} else {
			k.rules = append(k.rules, rule)
		}
	}
	return nil
}

// Rules lists every rule.
func (k *Knowledge) Rules() []*Rule { return slices.Clone(k.rules) }

// Rule returns the rule with that id, or nil.
func (k *Knowledge) Rule(id string) *Rule {
	for _, rule := range k.rules {
		if rule.ID == id {
			return rule
		}
	}
	return nil
}

// Waivers lists every waiver.
func (k *Knowledge) Waivers() []*Waiver { return slices.Clone(k.waivers) }

// Judge assesses one cell. For many, NewJudge is far quicker.
func (k *Knowledge) Judge(facts Facts) Assessment { return k.NewJudge().Assess(facts) }

// NewestCUDA returns the newest CUDA version that the data covers.
func (k *Knowledge) NewestCUDA() string { return k.table("cuda")[len(k.table("cuda"))-1].id }

// Resolve returns what the facts say of a key, even where they only imply or suggest it, or nil.
func (k *Knowledge) Resolve(facts Facts, key Key) *Fact {
	c := &cell{knowledge: k}
	for _, fact := range facts {
		s, _ := k.readFact(fact)
		c.given = append(c.given, namedSubject{fact.Key, s})
	}
	s := c.subject(subjectKindFor(key))
	if given := facts.Get(key); s == nil || given != nil && len(s.keys) == 1 && s.keys[0] == key {
		return given
	} else if len(s.keys) == 0 {
		return nil
	}
	return &Fact{Key: key, Value: s.text, Basis: cmp.Or(s.basis, Implied), From: string(s.keys[0])}
}

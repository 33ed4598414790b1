package declared

import (
	"maps"
	"path"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/spelling"
	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/toolchains"
)

// ignored is what an axis maps to when it is no fact, whatever its name suggests.
const ignored = "ignore"

// Settings is one [[job]] of envprobe.toml: what a CI file cannot tell.
type Settings struct {
	Name string // It is a job id or a glob.
	Pos  doc.Pos

	axes    map[string]toolchains.Key // The keys are paths in lower case.
	aliases map[toolchains.Change]string
	facts   toolchains.Facts
}

// ReadSettings reads the [[job]] tables.
func ReadSettings(jobs *doc.Node, knowledge *toolchains.Knowledge) ([]Settings, error) {
	var all []Settings
	for _, job := range jobs.Each() {
		if err := job.Expect("a job", "name", "axes", "aliases", "facts"); err != nil {
			return nil, err
		}
		s := Settings{
			Name:    job.Get("name").Scalar(),
			Pos:     job.Pos,
			axes:    map[string]toolchains.Key{},
			aliases: map[toolchains.Change]string{},
		}
		if _, err := path.Match(s.Name, ""); err != nil {
			return nil, job.Get("name").Pos.Errorf("%q is not a job id or a glob", s.Name)
		}
		for _, table := range []string{"axes", "aliases", "facts"} {
			if node := job.Get(table); node != nil && node.Kind != doc.Map {
				return nil, node.Pos.Errorf("%s must be a table, not %s", table, node.Kind)
			}
		}
		if err := s.read(job, knowledge); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func (s *Settings) read(job *doc.Node, knowledge *toolchains.Knowledge) error {
	for _, axis := range job.Get("axes").Leaves() {
		key, err := factKey(axis.Value.Scalar(), axis.Value.Pos)
		if err != nil && axis.Value.Text != ignored {
			return err
		}
		s.axes[strings.ToLower(axis.Key)] = key
	}
	for _, table := range job.Get("aliases").Entries() {
		key, err := factKey(table.Key, table.Pos)
		if err != nil {
			return err
		}
		for _, alias := range table.Value.Leaves() {
			if _, err := knowledge.Read(key, alias.Value.Joined()); err != nil {
				return alias.Value.Pos.Errorf("%s: %w", key, err)
			}
			s.aliases[toolchains.Change{Key: key, Value: strings.ToLower(alias.Key)}] = alias.Value.Joined()
		}
	}
	for _, field := range job.Get("facts").Leaves() {
		key, err := factKey(field.Key, field.Pos)
		if err != nil {
			return err
		}
		if _, err := knowledge.Read(key, field.Value.Joined()); err != nil {
			return field.Value.Pos.Errorf("%s: %w", key, err)
		}
		s.facts = append(s.facts, NewFact(key, field.Value.Joined(), "envprobe.toml", field.Value.Pos, toolchains.Declared))
	}
	return nil
}

func factKey(name string, pos doc.Pos) (toolchains.Key, error) {
	key, ok := toolchains.ParseKey(name)
	if ok {
		return key, nil
	}
	return key, pos.Errorf("%q is not a fact%s", name, spelling.Hint(name, fact.Names()))
}

// Matches reports whether the settings are for a job. Those with no name are for all.
func (s *Settings) Matches(job string) bool {
	ok, _ := path.Match(s.Name, job)
	return ok || s.Name == "" || s.Name == job
}

// SettingsFor merges the tables that match a job. A later one wins.
func (r *Reader) SettingsFor(job string) *Settings {
	merged := &Settings{axes: map[string]toolchains.Key{}, aliases: map[toolchains.Change]string{}}
	for _, s := range r.Settings {
		if !s.Matches(job) && job != "" { // Generated JSON names no job, so every table applies.
			continue
		}
		maps.Copy(merged.axes, s.axes)
		maps.Copy(merged.aliases, s.aliases)
		for _, f := range s.facts {
			merged.facts = merged.facts.With(f)
		}
	}
	return merged
}

func (s *Settings) unalias(key toolchains.Key, text string) string {
	if meaning, ok := s.aliases[toolchains.Change{Key: key, Value: strings.ToLower(text)}]; ok {
		return meaning
	}
	return text
}

// ApplySettings resolves the aliases, and lets the settings' facts replace the file's.
func (c *Collector) ApplySettings(s *Settings) {
	for _, f := range c.facts {
		f.Value = s.unalias(f.Key, f.Value)
	}
	for _, f := range s.facts {
		c.Offer(new(*f), FromSettings)
	}
}

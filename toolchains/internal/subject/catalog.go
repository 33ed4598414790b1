package subject

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/toolchains/internal/table"
)

// Catalog is a set of tables. It never changes, and is safe for concurrent use.
type Catalog struct {
	// Each is read on first use, since most matrices need few of them.
	tables map[string]func() (table.Table, table.Schema)
	gpus   func() map[string]*table.Row
}

// NewCatalog returns the tables of the files, each of which load parses. They are our own, so a fault in one panics.
func NewCatalog(names []string, load func(name string) *doc.Node) *Catalog {
	k := &Catalog{tables: map[string]func() (table.Table, table.Schema){}}
	for _, name := range names {
		k.tables[name] = sync.OnceValues(func() (table.Table, table.Schema) {
			root := load(name)
			s := table.ReadSchema(name, root.Get("schema"))
			rows, err := table.Table(nil).Merge(s, root.Get(name))
			if err != nil {
				panic(fmt.Errorf("envprobe's built-in data is broken: %w", err))
			}
			return rows, s
		})
	}
	k.gpus = sync.OnceValue(k.indexGPUs)
	return k
}

// Names lists the tables.
func (k *Catalog) Names() []string { return slices.Sorted(maps.Keys(k.tables)) }

// Table returns a table's rows. One that does not exist has none.
func (k *Catalog) Table(name string) (rows table.Table) {
	if load := k.tables[name]; load != nil {
		rows, _ = load()
	}
	return rows
}

func (k *Catalog) schema(name string) (s table.Schema) {
	if load := k.tables[name]; load != nil {
		_, s = load()
	}
	return s
}

// Extended returns a catalog with the rows of a user's file added. The file's other keys are left alone.
func (k *Catalog) Extended(root *doc.Node) (*Catalog, error) {
	extended := &Catalog{tables: maps.Clone(k.tables)}
	extended.gpus = sync.OnceValue(extended.indexGPUs)
	for _, field := range root.Fields {
		if k.tables[field.Key] == nil {
			continue
		}
		s := k.schema(field.Key)
		merged, err := k.Table(field.Key).Merge(s, field.Value)
		if err != nil {
			return nil, err
		}
		extended.tables[field.Key] = func() (table.Table, table.Schema) { return merged, s }
	}
	return extended, nil
}

// NewestCUDA returns the newest CUDA version that the data covers.
func (k *Catalog) NewestCUDA() string {
	toolkits := k.Table("cuda")
	return toolkits[len(toolkits)-1].ID
}

// Package progress shows how far a run has come: a bar on a terminal, and a line a step elsewhere.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/envprobe/envprobe/internal/base/safe"
)

// Meter counts steps. It is safe for concurrent use.
type Meter struct {
	out   io.Writer
	total int
	bars  *mpb.Progress
	bar   *mpb.Bar

	mutex sync.Mutex
	done  int
}

// IsTerminal reports whether a person is likely to watch what is written to out.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Start begins a meter of total steps.
func Start(out io.Writer, title string, total int) *Meter {
	m := &Meter{out: out, total: total}
	if IsTerminal(out) && total > 0 {
		m.bars = mpb.New(mpb.WithOutput(out), mpb.WithWidth(40))
		m.bar = m.bars.AddBar(int64(total),
			mpb.PrependDecorators(decor.Name(title+" "), decor.CountersNoUnit("%d/%d")),
			mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)))
		m.out = m.bars
	}
	return m
}

// Say prints a line without counting a step.
func (m *Meter) Say(text string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	fmt.Fprintln(m.out, safe.Line(text))
}

// Step counts one step, and says what it was.
func (m *Meter) Step(text string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done++
	fmt.Fprintf(m.out, "[%d/%d] %s\n", m.done, m.total, safe.Line(text))
	if m.bar != nil {
		m.bar.Increment()
	}
}

// Stop leaves the terminal as it was, even if steps remain.
func (m *Meter) Stop() {
	if m.bar != nil {
		m.bar.Abort(false)
		m.bars.Wait()
	}
}

package render

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/envprobe/envprobe/internal/result"
)

//go:embed page.html
var pageTemplate string

// maxPageCells keeps the page small enough for a browser.
const maxPageCells = 20_000

func checkPageSize(cells int) error {
	if cells > maxPageCells {
		return fmt.Errorf("%d cells are past the limit of %d for --format html", cells, maxPageCells)
	}
	return nil
}

// cellsHTML writes one self-contained page. The cells are data in it, which its script shows only as text.
func cellsHTML(t Output, r result.Stream) error {
	if err := checkPageSize(r.Summary.Cells); err != nil {
		return err
	}
	type pageCell struct {
		result.Cell
		Pairs [][2]string `json:"pairs"` // A browser would reorder and round the values.
	}
	data := struct {
		result.Document
		Cells []pageCell `json:"cells"`
	}{Document: r.Document, Cells: []pageCell{}}
	for cell := range r.Each {
		data.Cells = append(data.Cells, pageCell{cell, cell.Pairs()})
	}
	encoded, err := json.Marshal(data) // It escapes <, so no value can end the script.
	if err != nil {
		return err
	}
	_, err = io.WriteString(t.Out, strings.Replace(pageTemplate, "DATA", string(encoded), 1))
	return err
}

package texttool

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"github.com/envprobe/envprobe/internal/base/doc"
)

func jq(flags FlagSet, operands []string, text string) (string, bool) {
	root, err := doc.ParseJSON("", []byte(text))
	if err != nil {
		return "", false
	}
	_, isCompact := flags["--compact-output"]
	_, isRaw := flags["--raw-output"]
	delete(flags, "--compact-output")
	delete(flags, "--raw-output")
	node, ok := query(root, operands)
	if !ok || !flags.hasOnly("crM") {
		return "", false
	}
	if (isRaw || flags.Has("r")) && node.Is(doc.String) {
		return node.Text + "\n", true
	}
	return asJSON(node, isCompact || flags.Has("c"))
}

func yq(flags FlagSet, operands []string, text string) (string, bool) {
	root, err := doc.ParseYAML("", []byte(text))
	if err != nil || strings.Contains(text, "\n---") {
		return "", false
	}
	node, ok := query(root, operands)
	format := strings.TrimPrefix(flags["o"], "=")
	switch {
	case !ok || !flags.hasOnly("oIrc"):
		return "", false
	case node.IsScalar() && (format == "" || flags.Has("r")):
		return node.Text + "\n", true
	case format == "json" || format == "j" || flags.Has("c"):
		return asJSON(node, strings.TrimPrefix(flags["I"], "=") == "0" || flags.Has("c"))
	}
	return "", false
}

// query follows a path such as .a.b[0]. A missing node is nil.
func query(node *doc.Node, operands []string) (*doc.Node, bool) {
	path := strings.TrimSpace(strings.Join(operands, ""))
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._[]", r)
	}
	if strings.ContainsFunc(path, isOdd) || strings.Contains(path, "..") || path != "" && path[0] != '.' {
		return nil, false
	}
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		digits, isIndex := strings.CutSuffix(step, "]")
		i, err := strconv.Atoi(digits)
		switch {
		case !isIndex && (node == nil || node.Is(doc.Map)):
			node = node.Get(step)
		case isIndex && err == nil && node.Is(doc.List) && i < len(node.Items):
			node = node.Items[i]
		default:
			return nil, false
		}
	}
	return node, true
}

func asJSON(node *doc.Node, isCompact bool) (string, bool) {
	if node == nil {
		return "null\n", true
	}
	compact := node.AppendJSON(nil)
	if isCompact {
		return string(compact) + "\n", true
	}
	var indented bytes.Buffer
	err := json.Indent(&indented, compact, "", "  ")
	return indented.String() + "\n", err == nil
}

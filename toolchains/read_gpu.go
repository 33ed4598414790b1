package toolchains

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// parseTarget reads sm_90a, compute_80, 9.0a or 90a.
func parseTarget(text string) (sm int, suffix string, ok bool) {
	for _, prefix := range []string{"compute", "sm", "lto", "cc"} {
		text = strings.TrimLeft(strings.TrimPrefix(text, prefix), "_ -")
	}
	if strings.HasSuffix(text, "a") || strings.HasSuffix(text, "f") {
		text, suffix = text[:len(text)-1], text[len(text)-1:]
	}
	if major, minor, dotted := strings.Cut(text, "."); dotted && len(minor) == 1 {
		text = major + minor
	}
	sm, err := strconv.Atoi(text)
	return sm, suffix, err == nil && sm >= 20 && sm <= 999 && isDigit(rune(text[0]))
}

// PyTorch's names for whole generations.
var namedTargets = map[string]string{
	"kepler": "3.5+ptx", "maxwell": "5.0 5.2+ptx", "pascal": "6.0 6.1+ptx", "volta": "7.0+ptx", "turing": "7.5+ptx",
	"ampere": "8.0 8.6+ptx", "ada": "8.9+ptx", "hopper": "9.0+ptx", "blackwell": "10.0 12.0+ptx",
}

func splitTargets(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(` ;,"'`, r) })
}

func (k *Knowledge) readArch(text string) (*subject, error) {
	if isNone(text) || text == "" {
		return nil, nil
	}
	s := &subject{isList: true}
	items := splitTargets(strings.ToLower(text))
	var names []string
	for i := 0; i < len(items); i++ {
		item := items[i]
		if generation, ok := namedTargets[item]; ok {
			items = append(items, strings.Fields(generation)...)
			continue
		}
		target, err := k.readTarget(item)
		if err != nil {
			return nil, err
		}
		if target.span.isSet() && target.columns["generation"].text == "" {
			s.beyond = "the data has no GPU target " + target.text
		}
		s.readings, names = append(s.readings, target), union(names, []string{target.text})
	}
	s.text = strings.Join(names, ", ")
	if len(s.readings) == 0 {
		return nil, nil
	}
	return s, nil
}

func (k *Knowledge) readTarget(item string) (reading, error) {
	if item == "native" || item == "all" || item == "all-major" {
		return reading{scalarValue(item), columns{"keyword": scalarValue(item)}}, nil
	}
	text, ptx := strings.CutSuffix(item, "+ptx")
	text, isReal := strings.CutSuffix(text, "-real")
	text, isVirtual := strings.CutSuffix(text, "-virtual")
	isVirtual = isVirtual || strings.HasPrefix(text, "compute")
	sm, suffix, ok := parseTarget(text)
	if !ok {
		return reading{}, malformed(item, "a GPU target", `80, 90a, 86-real, "8.0+PTX" or sm_80`)
	}
	return k.target(sm, suffix, !isVirtual, ptx || !isReal && !strings.Contains(text, ".")), nil
}

func (k *Knowledge) target(sm int, suffix string, machine, ptx bool) reading {
	id := strconv.Itoa(sm) + suffix
	c := columns{
		"id": {text: id}, "base": {text: "sm_" + strconv.Itoa(sm)},
		"machine": scalarValue(strconv.FormatBool(machine)), "ptx": scalarValue(strconv.FormatBool(ptx)),
	}
	if suffix != "" {
		c["suffix"] = scalarValue(suffix)
	}
	if r := k.table("arch").get(id); r != nil {
		c = c.over(r.columns)
	} else {
		// The data lists every target of the toolkits before its newest.
		c["unlisted_before"] = scalarValue(k.NewestCUDA())
	}
	return reading{value{text: "sm_" + id, name: suffix, span: spanOf(sm)}, c}
}

func (k *Knowledge) readGPU(text string) (*subject, error) {
	if isNone(text) {
		return nil, nil
	}
	if sm, _, ok := parseTarget(text); ok && k.gpus()[text] == nil {
		s := k.gpuOf(fmt.Sprintf("sm_%d GPU", sm), sm, value{})
		if s.first().columns["generation"].text == "" {
			s.beyond = "the data has no " + s.text
		}
		return s, nil
	}
	name := strings.ToUpper(strings.TrimPrefix(strings.TrimPrefix(text, "nvidia "), "geforce "))
	words := gpuWords(text)
	for start := range words {
		for end := len(words); end > start; end-- {
			if r := k.gpus()[strings.Join(words[start:end], "")]; r != nil {
				s := k.gpuOf(name, r.columns["sm"].span.major(), r.columns["class"])
				s.readings[0].unverified = r.columns["sm"].unverified
				return s, nil
			}
		}
	}
	s := single(value{text: name, name: text}, nil)
	s.beyond = fmt.Sprintf("the data has no GPU called %q; give its compute capability, as in sm_86", text)
	return s, nil
}

func (k *Knowledge) gpuOf(name string, sm int, class value) *subject {
	c := k.target(sm, "", false, false).columns
	if class.text != "" {
		c["class"] = class
	}
	return single(value{text: name, span: spanOf(sm)}, c)
}

// gpuWords splits a name, without what doesn't tell one GPU from another.
func gpuWords(name string) []string {
	name = strings.TrimPrefix(strings.ToLower(name), "standard_")
	if len(name) > 2 && name[0] == 'n' && isDigit(rune(name[2])) { // Azure's NC24ads: a vCPU count
		name = name[:2] + strings.TrimLeft(name[2:], "0123456789")
	}
	var words []string
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !isDigit(r) }) {
		if word != "nvidia" && word != "geforce" && word != "tesla" {
			if stem := strings.TrimSuffix(strings.TrimSuffix(word, "super"), "ti"); stem != "" {
				words = append(words, stem)
			}
		}
	}
	return words
}

func (k *Knowledge) indexGPUs() map[string]*row {
	index := map[string]*row{}
	for _, r := range k.table("gpu") {
		for _, name := range append([]string{r.id}, r.columns["names"].list...) {
			words := gpuWords(name)
			index[strings.Join(words, "")] = r
			if r.columns["class"].name == "geforce" && len(words) == 2 && len(words[1]) == 4 && isDigit(rune(words[1][0])) {
				index[words[1]] = r // "4090"
			}
		}
	}
	return index
}

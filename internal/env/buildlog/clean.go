package buildlog

import "bytes"

// withPlainSpaces replaces, in place, the no-break spaces of a log that was copied from a web page.
func withPlainSpaces(text []byte, from int) []byte {
	if noBreak := []byte("\u00a0"); bytes.Contains(text[from:], noBreak) {
		return append(text[:from], bytes.ReplaceAll(text[from:], noBreak, []byte(" "))...)
	}
	return text
}

// longestCode is the most that a terminal code may take. Only a link comes near it.
const longestCode = 2 << 10

// WithoutTerminalCodes removes colours and links, in place.
func WithoutTerminalCodes(text []byte) []byte {
	if bytes.IndexByte(text, '\x1b') < 0 {
		return text
	}
	kept, rest := text[:0], text
	for {
		i := bytes.IndexByte(rest, '\x1b')
		if i < 0 {
			return append(kept, rest...)
		}
		if length := codeLength(rest[i:min(i+longestCode, len(rest))]); length > 0 {
			kept, rest = append(kept, rest[:i]...), rest[i+length:]
		} else {
			kept, rest = append(kept, rest[:i+1]...), rest[i+1:]
		}
	}
}

// codeLength measures the code that text begins with. It is 0 for one that is unknown or unfinished.
func codeLength(text []byte) int {
	const lead, longestColour = 2, 40
	if len(text) <= lead {
		return 0
	}
	switch body := text[lead:]; text[1] {
	case '[':
		if end := bytes.IndexFunc(body[:min(len(body), longestColour)], func(r rune) bool { return r >= '@' }); end >= 0 {
			return lead + end + 1
		}
	case ']': // A link or a title, which ends in BEL or in ESC and a backslash.
		end := bytes.IndexAny(body, "\a\x1b\n")
		if end >= 0 && body[end] == '\a' {
			return lead + end + 1
		}
		if end >= 0 && bytes.HasPrefix(body[end:], []byte("\x1b\\")) {
			return lead + end + 2
		}
	case '(': // tput ends a colour by choosing a character set.
		return lead + 1
	}
	return 0
}

// withoutPadding removes, in place, the NULs after from, which a crash or a rotation leaves in a log.
// Where they follow a part of a line, a carriage return keeps that apart from the next text.
func withoutPadding(text []byte, from int) []byte {
	if bytes.IndexByte(text[from:], 0) < 0 {
		return text
	}
	kept := text[:from]
	for _, c := range text[from:] {
		if c != 0 {
			kept = append(kept, c)
		} else if len(kept) > 0 && kept[len(kept)-1] != '\n' && kept[len(kept)-1] != '\r' {
			kept = append(kept, '\r')
		}
	}
	return kept
}

// isBinary judges a file by its first data. Padding does not count, but NULs that are strewn among the data do.
func isBinary(head []byte) bool {
	head = bytes.TrimLeft(head, "\x00")
	head = bytes.TrimRight(head[:min(len(head), lookAhead)], "\x00")
	var data, control int
	for i, c := range head {
		if c == 0 && (head[i-1] == 0 || head[i-1] == '\n') {
			continue
		}
		data++
		if c < 7 || c > 13 && c < ' ' && c != '\x1b' {
			control++
		}
	}
	return control > 1 && control*50 > data
}

package safe

import (
	"testing"
)

func TestTextStaysText(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Line("std::café"), "std::café"},
		{Line("a\n\x1b[0m"), `a\n\x1b[0m`},
		{Line(" ::error::x ##[group]"), ` \::error::x ##\[group]`},
		{Markdown("<a|b_c>"), `&lt;a\|b\_c&gt;`},
		{ShellLine([]string{"g++", "", "it's", "$x"}), `g++ '' 'it'\''s' '$x'`},
		{WorkflowCommand("error", "1%\n", "file", "a,b:c", "line", ""), "::error file=a%2Cb%3Ac::1%25%0A"},
		{JSON(`"##[x"`), `"##\u005bx"`},
	} {
		if test.got != test.want {
			t.Errorf("got %s, want %s", test.got, test.want)
		}
	}
}

package inspect

import (
	"strconv"
	"strings"
)

// readLimits reads a toolkit's guards as they stand, so that a patched one is judged by its patch.
func readLimits(details map[string]string, guards, math string) {
	const unlimited = "999"
	guards = compiled(`(?s)/\*.*?\*/|//[^\n]*`).ReplaceAllString(guards, "")
	limit := func(macro, complaint string) string {
		// The last guard is the general one: vendors' forks of clang come before it.
		before := guards[:max(strings.LastIndex(guards, "#error -- unsupported "+complaint), 0)]
		condition := before[max(strings.LastIndex(before, "#if"), 0):]
		match := compiled(macro + `\s*(>=?)\s*(\d+)`).FindStringSubmatch(condition)
		if match == nil {
			return unlimited
		}
		newest, _ := strconv.Atoi(match[2])
		if match[1] == ">=" {
			newest--
		}
		return strconv.Itoa(newest)
	}
	details["gcc_max"] = limit("__GNUC__", "GNU version")
	details["clang_max"] = limit("__clang_major__", "clang version")
	for _, function := range []string{"cospi", "rsqrt"} {
		if math != "" {
			details[function+"_noexcept"] = strconv.FormatBool(!isDeclaredBare(math, function))
		}
	}
}

// isDeclaredBare reports whether the header declares a function of one double with nothing after its parameters.
func isDeclaredBare(header, function string) bool {
	for rest := header; ; {
		before, after, ok := strings.Cut(rest, " "+function+"(double x)")
		if !ok {
			return false
		}
		if strings.HasPrefix(strings.TrimSpace(before[strings.LastIndex(before, "\n")+1:]), "extern") {
			return strings.HasPrefix(strings.TrimSpace(after), ";")
		}
		rest = after
	}
}

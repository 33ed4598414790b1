package secret

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/textmatch"
)

var (
	secretName = textmatch.Lazy(`(?i)TOKEN($|[^I])|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|` +
		`(API|ACCESS|PRIVATE|LICENSE)KEY|AUTHORIZATION|` +
		`(^|[_-])(KEY|PASS|PAT|AUTH|JWT|CREDS|COOKIE|WEBHOOK|DSN|SIG|SIGNATURE)($|[_-])|_PWD$`)
	// aboutSecret names say where or whose a secret is, or name a key that opens nothing.
	aboutSecret = textmatch.Lazy(`(?i)_(FILE|PATH|DIR|SOCK|USER|USERNAME|NAME|TYPE|SOURCE)$|(CACHE|PUBLIC|SORT)_KEY`)
	// identifierName is for values that look random, but are public.
	identifierName = textmatch.Lazy(
		`(?i)SHA|COMMIT|REV|REF|HASH|DIGEST|VERSION|HOST|TAG|IMAGE|PATH|DIR|CACHE|(^|_)(UU)?ID$`,
	)

	// numbers are versions, dates of standards and lists of targets, but no long row of digits, which may be a PIN.
	numbers = textmatch.Lazy(`^v?\d+(\.\d+)+[\w.+-]{0,16}$|^20\d{4}L?$|` +
		`^((\d{1,5}|\d+\.\d)[afuUL]*(-real|-virtual|\+PTX)?([;, ]|$))+$`)
	toolWord = textmatch.Lazy(`(?i)^((sm|compute)_\d+[af]?|(c|gnu)\+\+\w\w|` +
		`(x86|aarch64|arm64|amd64|ppc64)[\w-]*|(gcc|g\+\+|clang|clang\+\+)[\d.-]*)$`)
	pathLike  = textmatch.Lazy(`^(~|\.{1,2}|[A-Za-z]:)?[/\\][^=]*$|^[\w./+-]+\.[a-z]{1,5}$`)
	longWords = textmatch.Lazy(`[A-Za-z0-9+]{16,}`)
)

var commonWords = []string{
	"true", "false", "on", "off", "yes", "no", "none", "null", "auto", "default", "enabled", "disabled",
	"release", "debug", "relwithdebinfo", "minsizerel", "native", "static", "shared",
}

func isSecretName(name string) bool {
	return secretName().MatchString(name) && !aboutSecret().MatchString(name)
}

// isOrdinary reports whether a value is of a kind that builds print all the time:
// a switch, a version, a target or a path.
func isOrdinary(value string) bool {
	isMasked := value == hidden || strings.Trim(value, "*") == ""
	isVariable := strings.HasPrefix(value, "$")
	isPath := pathLike().MatchString(value) && !looksLikeBase64(value)
	return isMasked || isVariable || isPath || slices.Contains(commonWords, strings.ToLower(value)) ||
		numbers().MatchString(value) || toolWord().MatchString(value)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func hasBothCases(text string) bool {
	return strings.ToLower(text) != text && strings.ToUpper(text) != text
}

// looksLikeBase64 tells a key that begins with a slash from a path, which has a dot, a dash or only short parts.
func looksLikeBase64(value string) bool {
	return !strings.ContainsAny(value, ".-_") && hasBothCases(value) && looksRandom(value)
}

// looksRandom reports whether a value has a long run of both letters and digits, as generated tokens do.
func looksRandom(value string) bool {
	return slices.ContainsFunc(longWords().FindAllString(value, -1), func(word string) bool {
		return hasDigit(word) && strings.Trim(word, "0123456789") != ""
	})
}

// isSecretVariable guesses from a variable's name, or else from the look of its value.
func isSecretVariable(name, value string) bool {
	if isSecretName(name) {
		return !isOrdinary(value)
	}
	isOneWord := !strings.ContainsAny(value, " :\n") && !strings.HasPrefix(value, "-")
	return isOneWord && looksRandom(value) && !isOrdinary(value) && !identifierName().MatchString(name)
}

// isSecretDefine hides a -D flag's value unless it is plainly harmless, or the macro is the toolchain's own.
func isSecretDefine(name, value string) bool {
	const shortest = 6
	isToolchains := strings.HasPrefix(name, "_") || strings.HasPrefix(name, "CMAKE_")
	return !isOrdinary(value) && (isSecretName(name) || !isToolchains && len(value) >= shortest)
}

package docker

import (
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/project/job"
)

// syntax tells a command's options apart. Far fewer are switches than take a value, so the switches are listed.
type syntax struct {
	switches    string            // long names, between spaces
	letters     string            // the short switches
	aliases     map[string]string // to the name by which we ask
	endsAtImage bool              // What follows the first operand is no option.
}

var (
	globalSyntax = syntax{
		switches:    "debug tls tlsverify version help remote silent quiet",
		letters:     "Dvqs",
		endsAtImage: true,
	}
	runSyntax = syntax{
		switches: "detach interactive tty rm rmi init privileged publish-all read-only no-healthcheck oom-kill-disable " +
			"sig-proxy disable-content-trust quiet help use-api-socket replace env-host http-proxy no-hosts tls-verify " +
			"read-only-tmpfs rootfs latest no-deps no-TTY no-tty service-ports use-aliases build remove-orphans quiet-pull",
		letters: "ditPqT", endsAtImage: true,
		aliases: map[string]string{"d": "detach", "i": "interactive", "e": "env", "v": "volume", "w": "workdir"},
	}
	buildSyntax = syntax{
		switches: "no-cache pull push load quiet rm force-rm squash compress check debug help layers " +
			"disable-content-trust pull-always pull-never squash-all tls-verify parallel with-dependencies " +
			"cache no-push cleanup reproducible single-snapshot use-new-run skip-unused-stages insecure force " +
			"skip-tls-verify skip-tls-verify-pull insecure-pull cache-copy-layers cache-run-layers compressed-caching " +
			"ignore-var-run log-timestamp no-push-cache",
		letters: "qD",
		aliases: map[string]string{
			"f": "file", "dockerfile": "file", "t": "tag", "d": "tag", "destination": "tag", "c": "context",
			"custom-platform": "platform", "customPlatform": "platform", "arch": "platform",
		},
	}
	apptainerSyntax = syntax{
		switches: "nv nvccli rocm cleanenv contain containall compat fakeroot writable writable-tmpfs no-home " +
			"userns net pid ipc uts no-init no-eval no-privs disable-cache no-https oci quiet",
		letters: "ecCfwunpiq", endsAtImage: true,
		aliases: map[string]string{"B": "bind", "e": "cleanenv", "C": "cleanenv", "containall": "cleanenv", "cwd": "pwd"},
	}
	composeSyntax = syntax{
		switches: "compatibility dry-run verbose no-ansi all-resources", endsAtImage: true,
		aliases: map[string]string{"f": "file"},
	}
	switchesOnly = syntax{switches: "archive follow-link quiet attach interactive pause", letters: "aLqip"}
)

// options is a command line, taken apart.
type options struct {
	given    []job.Setting
	operands []job.Value
	isGuess  bool // A word was unknown or assumed, and may stand for other options.
}

func (o options) all(name string) (found []job.Value) {
	for _, option := range o.given {
		if option.Name == name {
			found = append(found, option.Value)
		}
	}
	return found
}

func (o options) last(name string) (found job.Value) {
	for _, found = range slices.Backward(o.all(name)) {
		break
	}
	return found
}

func (o options) has(name string) bool { return o.last(name).IsSet && o.last(name).Text != "false" }

func (s syntax) parse(words []job.Value) (o options) {
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		switch {
		case word.Text == "--":
			o.operands = append(o.operands, words...)
			return o
		case word.Text == job.Hole && s.standsForOptions(words, o):
			o.isGuess = true
		case len(word.Text) > 1 && word.Text[0] == '-':
			words = s.option(&o, word, words)
		case s.endsAtImage:
			o.operands = append([]job.Value{word}, words...)
			o.isGuess = o.isGuess || word.Text == job.Hole
			return o
		default:
			o.operands = append(o.operands, word)
		}
	}
	return o
}

// standsForOptions guesses whether an unknown word is options, and not the image or the context.
func (s syntax) standsForOptions(rest []job.Value, o options) bool {
	if len(rest) == 0 {
		return len(o.operands) > 0
	}
	next := rest[0].Text
	if !s.endsAtImage || next == job.Hole || strings.HasPrefix(next, "-") {
		return true
	}
	isPath := strings.HasPrefix(next, "/") || strings.HasPrefix(next, ".") || strings.HasSuffix(next, ".sh")
	isVerb := next == "run" || next == "build" || next == "exec"
	return isVerb || !isPath && strings.ContainsAny(next, ":/") && !strings.Contains(next, " ")
}

// option reads one word of options, and returns the words that are left.
func (s syntax) option(o *options, word job.Value, rest []job.Value) []job.Value {
	add := func(name string, value job.Value) {
		if alias, ok := s.aliases[name]; ok {
			name = alias
		}
		o.isGuess = o.isGuess || word.Assumed || strings.Contains(name, job.Hole)
		o.given = append(o.given, job.Setting{Name: name, Value: value})
	}
	name, isLong := strings.CutPrefix(word.Text, "--")
	name, value, hasValue := strings.Cut(name, "=")
	if !isLong {
		letters := word.Text[1:]
		for letters != "" && strings.Contains(s.letters, letters[:1]) {
			add(letters[:1], word.With("true"))
			letters = letters[1:]
		}
		if letters == "" {
			return rest
		}
		o.isGuess = o.isGuess || strings.HasPrefix(letters, job.Hole)
		name, value, hasValue = letters[:1], strings.TrimPrefix(letters[1:], "="), len(letters) > 1
	}
	switch {
	case hasValue:
		add(name, word.With(value))
	case isLong && slices.Contains(strings.Fields(s.switches), name), len(rest) == 0:
		add(name, word.With("true"))
	case strings.HasPrefix(rest[0].Text, "--"): // This must be a switch that we do not know.
		add(name, word.With("true"))
	default:
		add(name, rest[0])
		return rest[1:]
	}
	return rest
}

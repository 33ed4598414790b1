package conda

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/project/job"
)

// maxTokens bounds a selector or a Jinja expression, and with that its nesting. A longer one is unknown.
const maxTokens = 200

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|'[^']*'|[\w.]+|==|!=|\S`)
})

// scope holds what the expressions of a recipe can name.
type scope struct {
	job.Process
	names map[string]job.Value
}

// evaluator reads the part of Python and Jinja that recipes commonly use. Truth values are "True" and "".
type evaluator struct {
	scope
	tokens []string
}

func (s scope) evaluate(text string) job.Value {
	e := evaluator{s, tokenPattern().FindAllString(text, maxTokens+1)}
	if len(e.tokens) > maxTokens {
		return job.Unknown(nil)
	}
	value := e.or()
	if len(e.tokens) > 0 {
		return job.Unknown(nil)
	}
	return value
}

// truthOf has only a value's text, which does not tell the number 0 from the string "0".
func truthOf(value job.Value) job.Truth {
	if value.Text == "0" || strings.EqualFold(value.Text, "false") {
		return job.Unlikely
	}
	return job.Is(value.Text != "", value)
}

func valueOf(truth job.Truth) job.Value {
	return job.Either(truth, job.Text("True", nil), job.Text("", nil))
}

func (e *evaluator) take(token string) bool {
	if len(e.tokens) == 0 || e.tokens[0] != token {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

func (e *evaluator) or() job.Value {
	value := e.and()
	for e.take("or") {
		value = job.Either(truthOf(value), value, e.and())
	}
	return value
}

func (e *evaluator) and() job.Value {
	value := e.comparison()
	for e.take("and") {
		value = valueOf(truthOf(value).And(truthOf(e.comparison())))
	}
	return value
}

func (e *evaluator) comparison() job.Value {
	if e.take("not") {
		return valueOf(truthOf(e.comparison()).Not())
	}
	left := e.operand()
	isEqual := e.take("==")
	if !isEqual && !e.take("!=") {
		return left
	}
	right := e.operand()
	return valueOf(job.Is((left.Text == right.Text && left.IsSet == right.IsSet) == isEqual, left, right))
}

func (e *evaluator) operand() job.Value {
	if len(e.tokens) == 0 {
		return job.Unknown(nil)
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	switch {
	case token == "(":
		value := e.or()
		e.take(")")
		return value
	case len(token) > 1 && (token[0] == '"' || token[0] == '\''):
		return job.Text(token[1:len(token)-1], nil)
	case token[0] >= '0' && token[0] <= '9', strings.EqualFold(token, "true"), strings.EqualFold(token, "false"):
		return job.Text(token, nil)
	case e.take("("):
		return e.call(token, e.arguments(")"))
	case e.take("["):
		return e.call(token+".get", e.arguments("]"))
	}
	if value, ok := e.names[token]; ok {
		return value
	}
	return job.Unknown(nil)
}

func (e *evaluator) arguments(closer string) (list []job.Value) {
	for len(e.tokens) > 0 && !e.take(closer) {
		if len(e.tokens) > 1 && e.tokens[1] == "=" { // The name of an argument changes nothing for those we know.
			e.tokens = e.tokens[2:]
		}
		list = append(list, e.or())
		e.take(",")
	}
	return list
}

func (e *evaluator) call(function string, arguments []job.Value) job.Value {
	if len(arguments) == 0 || !arguments[0].IsKnown() {
		return job.Unknown(nil)
	}
	first := arguments[0]
	switch {
	case slices.Contains([]string{"environ.get", "os.environ.get", "os.getenv", "env.get"}, function):
		value := e.Env.Get(first.Text)
		if !value.IsSet && len(arguments) > 1 {
			return arguments[1].Assuming(value.Assumed)
		}
		return value
	case function == "compiler":
		return e.compiler(first.Text)
	case function == "stdlib":
		return job.Text("sysroot", nil)
	case strings.HasPrefix(function, "pin_"), function == "cdt":
		return first
	}
	return job.Unknown(nil)
}

// compiler returns the spec that compiler('cxx') stands for.
func (s scope) compiler(language string) job.Value {
	name := job.Text(language+"-compiler", nil)
	switch {
	case language == "cuda":
		name = job.Text("cuda-nvcc", nil)
	case language == "cxx" && s.OS == job.Linux:
		name = job.Text("gxx", nil)
	case language == "c" && s.OS == job.Linux:
		name = job.Text("gcc", nil)
	}
	if chosen, ok := s.names[language+"_compiler"]; ok && language != "cuda" {
		name = chosen
	}
	if version, ok := s.names[language+"_compiler_version"]; ok {
		return job.Join(" ", name, version)
	}
	return name
}

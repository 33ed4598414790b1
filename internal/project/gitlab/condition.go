package gitlab

import (
	"regexp"
	"strings"
	"sync"

	"github.com/envprobe/envprobe/internal/project/job"
)

// maxNesting bounds the parentheses of a condition.
const maxNesting = 100

// lookup returns a variable as a rule sees it.
type lookup func(name string) job.Value

var conditionToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{\w+\}|\$\w+|"[^"]*"|'[^']*'|/(?:\\.|[^/\\])+/[ismU]*|null|[=!][=~]|&&|\|\||\S`)
})

// condition evaluates the expression of a rules:if as it parses it.
type condition struct {
	repository  *job.Repository
	variable    lookup
	tokens      []string
	depth       int
	isMalformed bool
}

// holds evaluates an expression. One that does not parse may or may not hold.
func (p *pipeline) holds(source string, variable lookup) job.Truth {
	tokens, _ := job.Remember(p.repository, "gitlab condition", source, func() ([]string, error) {
		return conditionToken().FindAllString(source, -1), nil
	})
	c := condition{repository: p.repository, variable: variable, tokens: tokens}
	truth := c.or()
	if c.isMalformed || len(c.tokens) > 0 {
		return job.Maybe
	}
	return truth
}

func (c *condition) take(token string) bool {
	if len(c.tokens) == 0 || c.tokens[0] != token {
		return false
	}
	c.tokens = c.tokens[1:]
	return true
}

func (c *condition) or() job.Truth {
	truth := c.and()
	for c.take("||") {
		truth = truth.Or(c.and())
	}
	return truth
}

func (c *condition) and() job.Truth {
	truth := c.test()
	for c.take("&&") {
		truth = truth.And(c.test())
	}
	return truth
}

func (c *condition) test() job.Truth {
	c.depth++
	defer func() { c.depth-- }()
	switch {
	case c.depth > maxNesting:
		c.isMalformed = true
		return job.Maybe
	case c.take("!"):
		return c.test().Not()
	case c.take("("):
		truth := c.or()
		c.isMalformed = !c.take(")") || c.isMalformed
		return truth
	}
	left := c.operand()
	switch {
	case c.take("=="):
		return equal(left, c.operand())
	case c.take("!="):
		return equal(left, c.operand()).Not()
	case c.take("=~"):
		return c.matches(left, c.operand())
	case c.take("!~"):
		return c.matches(left, c.operand()).Not()
	}
	return job.Is(left.Text != "", left)
}

// operand returns a variable, a string or a pattern with its slashes. null is the unset value.
func (c *condition) operand() job.Value {
	token := ""
	if len(c.tokens) > 0 {
		token, c.tokens = c.tokens[0], c.tokens[1:]
	}
	switch {
	case token == "null":
		return job.Value{}
	case len(token) < 2:
	case token[0] == '$':
		return c.variable(strings.Trim(token, "${}"))
	case token[0] == '"' || token[0] == '\'':
		return job.Text(token[1:len(token)-1], nil)
	case token[0] == '/':
		return job.Text(token, nil)
	}
	c.isMalformed = true
	return job.Unknown(nil)
}

func equal(left, right job.Value) job.Truth {
	return job.Is(left.Text == right.Text && left.IsSet == right.IsSet, left, right)
}

func (c *condition) matches(subject, pattern job.Value) job.Truth {
	end := strings.LastIndex(pattern.Text, "/")
	if !subject.IsKnown() || !strings.HasPrefix(pattern.Text, "/") || end == 0 {
		return job.Maybe
	}
	matcher, err := job.Remember(c.repository, "gitlab pattern", pattern.Text, func() (*regexp.Regexp, error) {
		return regexp.Compile("(?" + pattern.Text[end+1:] + ":" + pattern.Text[1:end] + ")") // GitLab uses RE2 too.
	})
	if err != nil {
		return job.Maybe
	}
	return job.Is(matcher.MatchString(subject.Text), subject, pattern)
}

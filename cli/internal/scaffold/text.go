package scaffold

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"assay/runner/config"
)

// yamlWriter builds a config as text, so that it can have comments.
type yamlWriter struct {
	strings.Builder
	ascii bool
}

// writeLine adds a line, with a comment if there is one.
func (p *yamlWriter) writeLine(comment, format string, args ...any) {
	fmt.Fprintf(p, format, args...)
	if comment != "" {
		// A comment may hold a column's name, whose line breaks must not end it.
		quote := strconv.QuoteToGraphic
		if p.ascii {
			quote = strconv.QuoteToASCII
		}
		quoted := quote(comment)
		p.WriteString("  # " + quoted[1:len(quoted)-1])
	}
	p.WriteByte('\n')
}

// writeStage adds a stage that fits on a line.
func (p *yamlWriter) writeStage(name, comment, format string, args ...any) {
	p.writeLine(comment, "  %-9s {use: %s}", name+":", fmt.Sprintf(format, args...))
}

var (
	plainScalar = regexp.MustCompile(`^(\p{L}|_|/|\.\./)[\p{L}\p{N}_./+-]*$`)
	// reservedScalar is what YAML, in one version or another, does not take for text.
	reservedScalar = regexp.MustCompile(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

// quoteText returns text as YAML that means just that text, inside brackets too.
func (p *yamlWriter) quoteText(text string) string {
	switch {
	case p.ascii && strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }):
		return strconv.QuoteToASCII(text) // YAML has all of Go's escapes.
	case plainScalar.MatchString(text) && !reservedScalar.MatchString(text):
		return text
	case strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }):
		return strconv.Quote(text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func (p *yamlWriter) formatList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = p.quoteText(text)
	}
	return strings.Join(quoted, ", ")
}

// formatValue returns a reading option's value.
func (p *yamlWriter) formatValue(n *config.Node) string {
	if n.Kind == config.List {
		texts := make([]string, len(n.Items))
		for i, item := range n.Items {
			texts[i] = item.Text
		}
		return "[" + p.formatList(texts) + "]"
	}
	if _, err := strconv.Atoi(n.Text); err == nil || n.Text == "true" {
		return n.Text
	}
	return p.quoteText(n.Text)
}

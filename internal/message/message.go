// Package message translates the built-in labels, captions and report text.
//
// A message is identified by its English text. zh.tsv is the catalogue: each line has a
// message, a tab and its translation. A test compares the catalogue with the string
// literals that the source passes to this package.
package message

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Language is an ISO 639-1 code. The zero value is English.
type Language string

// The supported languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

//go:embed zh.tsv
var chineseCatalog string

var loadChinese = sync.OnceValue(func() map[string]string {
	translations := map[string]string{}
	for line := range strings.Lines(chineseCatalog) {
		english, chinese, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		translations[english] = chinese
	}
	return translations
})

// Mark returns english unchanged. It declares a message that is stored first, and passed
// to Translate later through a variable.
func Mark(english string) string { return english }

// Translate returns the translation of english, or english if the catalogue has none.
// Do not pass it the user's text.
func (l Language) Translate(english string) string {
	if l == Chinese {
		if chinese := loadChinese()[english]; chinese != "" {
			return chinese
		}
	}
	return english
}

// Translatef translates format and applies fmt.Sprintf. A translation can reorder the
// arguments with explicit indexes, as in %[2]s.
func (l Language) Translatef(format string, args ...any) string {
	return fmt.Sprintf(l.Translate(format), args...)
}

// Format is Translate with no args, and Translatef with some. Templates call it as t.
func (l Language) Format(english string, args ...any) string {
	if len(args) == 0 {
		return l.Translate(english)
	}
	return l.Translatef(english, args...)
}

// TranslateCount returns "1 trial" or "2 trials". Its message is "%d " + noun + "s".
func (l Language) TranslateCount(count int, noun string) string {
	if count == 1 && l != Chinese {
		return "1 " + noun
	}
	return l.Translatef(formatCountMessage(noun), count)
}

func formatCountMessage(noun string) string { return "%d " + noun + "s" }

// JoinSentences joins the sentences that are not empty. Chinese has no space between them.
func (l Language) JoinSentences(sentences ...string) string {
	separator := " "
	if l == Chinese {
		separator = ""
	}
	return strings.Join(slices.DeleteFunc(slices.Clone(sentences), func(s string) bool { return s == "" }), separator)
}

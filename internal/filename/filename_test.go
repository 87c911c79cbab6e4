package filename

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSanitize(t *testing.T) {
	for text, expected := range map[string]string{
		"PCA-AHPSO-SVR": "PCA-AHPSO-SVR",
		"砂岩 / 泥岩":       "砂岩-泥岩",
		"../../x":       "x",
		`C:\x`:          "C-x",
		"..":            "_",
		"":              "_",
		"--force":       "force",
		"name. ":        "name",
		"NUL":           "_NUL",
		"com1.csv":      "_com1.csv",
		"console":       "console",
		"e\u0301":       "é",
	} {
		if actual := Sanitize(text); actual != expected {
			t.Errorf("Sanitize(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

// collidingText draws text in which names collide, and are cut within a character.
var collidingText = rapid.OneOf(rapid.String(), rapid.StringMatching(`([aA./\\ -]|-2|con){0,5}`), rapid.StringMatching(`a?岩{30,90}`))

func TestSanitizeReturnsOneElement(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := Sanitize(collidingText.Draw(t, "text"))
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\:*?"<>|@ `) || strings.Trim(name, ".-") != name ||
			!utf8.ValidString(name) || len(name) > maxBytes+1 || deviceNamePattern.MatchString(name) {
			t.Fatalf("%q is not safe", name)
		}
	})
}

func TestSetNeverRepeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names, seen := Set{}, map[string]bool{}
		for _, text := range rapid.SliceOf(collidingText).Draw(t, "texts") {
			name := strings.ToLower(names.Reserve(text))
			if seen[name] {
				t.Fatalf("%q was reserved twice", name)
			}
			seen[name] = true
		}
	})
}

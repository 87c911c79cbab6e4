// Package filename turns users' text into file names that every system accepts.
package filename

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxBytes leaves space for a counter and an extension within a 255-byte name, and
// for the directories above within a 260-character path.
const maxBytes = 100

var deviceNamePattern = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// Sanitize returns one path element that resembles text. It keeps letters, digits and
// a few signs, and never starts with a dot or a hyphen.
func Sanitize(text string) string {
	words := strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._+-", r)
	})
	name := strings.Join(words, "-")
	if len(name) > maxBytes {
		name = strings.ToValidUTF8(name[:maxBytes], "")
	}
	name = strings.Trim(name, ".-")
	if name == "" || deviceNamePattern.MatchString(name) {
		name = "_" + name
	}
	return name
}

// Set allocates names that differ even where the file system ignores case.
type Set map[string]int

// Reserve returns Sanitize(text), with a counter if that is already reserved.
func (s Set) Reserve(text string) string {
	base := Sanitize(text)
	name := base
	for s[strings.ToLower(name)] > 0 {
		s[strings.ToLower(base)]++
		name = base + "-" + strconv.Itoa(s[strings.ToLower(base)])
	}
	s[strings.ToLower(name)]++
	return name
}

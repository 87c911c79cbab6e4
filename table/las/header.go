package las

import (
	"bytes"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"assay/table"
	"assay/table/number"
)

// section is a line that starts with a tilde, and the lines up to the next.
type section struct {
	title string // Without the tilde.
	line  int    // Of the title.
	body  []byte
}

// splitSections splits a file whose lines end in line feeds.
func splitSections(text []byte) []section {
	var all []section
	bodyStart, lineNumber := 0, 1 // lineNumber is that of the line at bodyStart.
	for offset := 0; ; {
		distance := bytes.IndexByte(text[offset:], '~')
		if distance < 0 {
			break
		}
		tilde := offset + distance
		lineStart := offset + bytes.LastIndexByte(text[offset:tilde], '\n') + 1
		title, rest, _ := bytes.Cut(text[tilde+1:], []byte("\n"))
		offset = len(text) - len(rest)
		if len(bytes.TrimLeft(text[lineStart:tilde], " \t")) > 0 {
			continue
		}
		if len(all) > 0 {
			all[len(all)-1].body = text[bodyStart:lineStart:lineStart]
		}
		lineNumber += bytes.Count(text[bodyStart:lineStart], []byte("\n"))
		all = append(all, section{title: string(table.Trim(title)), line: lineNumber, body: slices.Clip(rest)})
		bodyStart, lineNumber = offset, lineNumber+1
	}
	return all
}

// name returns the first word of the title.
func (s section) name() string {
	name, _, _ := strings.Cut(strings.NewReplacer("|", " ", "\t", " ").Replace(s.title), " ")
	return name
}

// hasPrefix reports whether the section's title starts with letter, by which LAS 1.2 and 2.0 identify it.
func (s section) hasPrefix(letter string) bool {
	return strings.HasPrefix(strings.ToUpper(s.title), letter)
}

// lines yields the number and text of each line that is not empty or a comment.
func (s section) lines() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		n := s.line
		for rest := s.body; len(rest) > 0; {
			var line []byte
			line, rest, _ = bytes.Cut(rest, []byte("\n")) // Unlike bytes.Lines, it leaves the capacity to read ahead.
			n++
			if text := table.Trim(line); len(text) > 0 && text[0] != '#' && !yield(n, trimLineEnd(line)) {
				return
			}
		}
	}
}

// trimLineEnd removes carriage returns and the end-of-file mark of DOS.
func trimLineEnd(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\r' || line[len(line)-1] == '\x1a') {
		line = line[:len(line)-1]
	}
	return line
}

// item is a header line and its line number.
type item struct {
	table.HeaderItem
	line int
}

// dottedMnemonic matches a curve's name that has dots of its own. Two dots in a row end
// the name, as in "I. Res..OHMM", and so does a dot after a space, as in "GR.1 .API".
var dottedMnemonic = regexp.MustCompile(`^\s*(?:(.*[^\s.]\.)\.|([^\s.]+(?:\.[^\s.]+)+)\s+\.)`)

func (s section) parseItems(isCurveSection bool) []item {
	var items []item
	for lineNumber, line := range s.lines() {
		it, rest := item{line: lineNumber}, string(line)
		if colon := findDescriptionColon(rest); colon >= 0 {
			rest, it.Description = rest[:colon], strings.TrimSpace(rest[colon+1:])
		}
		if groups := dottedMnemonic.FindStringSubmatch(rest); groups != nil && isCurveSection {
			it.Mnemonic, rest = groups[1]+groups[2], rest[len(groups[0]):]
		} else {
			it.Mnemonic, rest, _ = strings.Cut(rest, ".")
		}
		end := strings.IndexAny(rest+" ", " \t:")
		it.Mnemonic, it.Unit, it.Value = strings.TrimSpace(it.Mnemonic), rest[:end], strings.TrimSpace(rest[end:])
		items = append(items, it)
	}
	return items
}

// findDescriptionColon returns the index of the colon that ends an item's value, or -1. The
// standard takes the last, but times and their formats put colons on both sides of it.
func findDescriptionColon(line string) int {
	if space := strings.Index(strings.ReplaceAll(line, "\t", " "), " :"); space >= 0 {
		return space + 1
	}
	isDigit := func(i int) bool { return 0 <= i && i < len(line) && '0' <= line[i] && line[i] <= '9' }
	for i := len(line) - 1; i >= 0; i-- {
		if line[i] == ':' && (!isDigit(i-1) || !isDigit(i+1)) {
			return i
		}
	}
	return strings.LastIndexByte(line, ':')
}

// findSection returns the first section whose title starts with letter, or an empty one.
func findSection(all []section, letter string) section {
	for _, s := range all {
		if s.hasPrefix(letter) && (!strings.Contains(s.name(), "_") || letter == "V" || letter == "W") {
			return s
		}
	}
	return section{}
}

func indexByMnemonic(items []item) map[string]item {
	index := make(map[string]item, len(items))
	for _, it := range items {
		index[strings.ToUpper(it.Mnemonic)] = it
	}
	return index
}

// parseWellItems parses the ~Well section. LAS 1.2 puts all but the numeric values after the colon.
func parseWellItems(s section, isVersion1 bool) []item {
	items := s.parseItems(false)
	for i, it := range items {
		if slices.Contains(indexMnemonics, strings.ToUpper(it.Mnemonic)) {
			continue
		}
		if isVersion1 && !strings.EqualFold(it.Description, findWellDescription(it.Mnemonic)) {
			it.Value, it.Description = it.Description, it.Value
		}
		if findWellDescription(it.Mnemonic) != "" { // These have no unit, so the space after the dot was omitted.
			it.Unit, it.Value = "", strings.TrimSpace(it.Unit+" "+it.Value)
		}
		items[i] = it
	}
	return items
}

// indexMnemonics are the items of the ~Well section that describe the data section.
var indexMnemonics = []string{"STRT", "STOP", "STEP", "NULL"}

// requiredWellItems are the other items that LAS 2.0 requires in the ~Well section.
var requiredWellItems = []table.HeaderItem{
	{Mnemonic: "COMP", Description: "COMPANY"}, {Mnemonic: "WELL", Description: "WELL"}, {Mnemonic: "FLD", Description: "FIELD"},
	{Mnemonic: "LOC", Description: "LOCATION"}, {Mnemonic: "CTRY", Description: "COUNTRY"}, {Mnemonic: "SRVC", Description: "SERVICE COMPANY"},
	{Mnemonic: "DATE", Description: "LOG DATE"}, {Mnemonic: "UWI", Description: "UNIQUE WELL ID"},
}

func findWellDescription(mnemonic string) string {
	for _, it := range requiredWellItems {
		if strings.EqualFold(it.Mnemonic, mnemonic) {
			return it.Description
		}
	}
	return ""
}

// firstWord returns the first word of the item's value, in upper case. A file that omits
// the space after the dot has it in the unit field.
func (it item) firstWord() string {
	words := strings.Fields(strings.ToUpper(strings.ReplaceAll(it.Value, ":", " ") + " " + it.Unit))
	return append(words, "")[0]
}

// parseNumber returns the item's value, with either decimal mark, or NaN.
func (it item) parseNumber() float64 {
	if v, _, ok := number.ParseLoosely(strings.Replace(it.firstWord(), ",", ".", 1), '.'); ok {
		return v
	}
	return math.NaN()
}

// newHeader collects the items that an output repeats.
func newHeader(all []section, well, curves []item) table.Header {
	convert := func(items []item) (out []table.HeaderItem) {
		for _, it := range items {
			out = append(out, it.HeaderItem)
		}
		return out
	}
	header := table.Header{Well: convert(well), Curves: convert(curves), Parameters: convert(findSection(all, "P").parseItems(false))}
	for _, line := range findSection(all, "O").lines() {
		header.Other = append(header.Other, string(line))
	}
	return header
}

// dataSection is a data section, and the section that defines its curves.
type dataSection struct {
	data, curves section
	// isLog is set if the ~Well section describes its index.
	isLog bool
}

// findLogs lists the data sections that have a definition, the well log first.
func findLogs(all []section, version3 bool) []dataSection {
	var first, others []dataSection
	named := make(map[string]section, len(all))
	var curves *section
	for i, s := range all {
		name := strings.ToLower(s.name())
		named[name] = s
		_, definition, linked := strings.Cut(strings.ToLower(s.title), "|")
		isVersion3Title := version3 && (linked || strings.Contains(name, "_"))
		switch {
		case isVersion3Title && (linked || strings.Contains(name, "_data")):
			if !linked {
				definition = strings.Replace(name, "_data", "_definition", 1)
			}
			d, ok := named[strings.TrimSpace(definition)]
			if ok && (strings.HasPrefix(name, "log") || s.hasPrefix("ASCII")) {
				first = append(first, dataSection{s, d, true})
			} else if ok {
				others = append(others, dataSection{s, d, false})
			}
		case !isVersion3Title && s.hasPrefix("C"), name == "log_definition":
			curves = &all[i]
		case !isVersion3Title && s.hasPrefix("A") && curves != nil:
			first = append(first, dataSection{s, *curves, true})
		}
	}
	return append(first, others...)
}

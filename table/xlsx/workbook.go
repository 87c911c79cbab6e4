package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"assay/table/internal/grid"
)

// escapedCharacter matches the escape for a character that XML does not allow.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// workbookReader holds the parts of a workbook that all its sheets use.
type workbookReader struct {
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		IsPending bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`

	// parts maps each path, in lower case, to its file.
	parts map[string]*zip.File
	// sheetPaths maps each sheet's name to its part.
	sheetPaths    map[string]string
	sharedStrings []string
	isDateStyle   []bool
}

func openWorkbook(r *io.SectionReader) (*workbookReader, error) {
	archive, err := zip.NewReader(r, r.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	b := &workbookReader{parts: map[string]*zip.File{}, sheetPaths: map[string]string{}}
	remaining := uint64(MaxUnpacked)
	for _, f := range archive.File {
		if f.UncompressedSize64 > remaining {
			return nil, fmt.Errorf("it unpacks to over the limit of %d GiB", MaxUnpacked>>30)
		}
		remaining -= f.UncompressedSize64
		b.parts[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	root, err := b.readRelationships("")
	if err != nil {
		return nil, err
	}
	if err := b.decodePart(root["officeDocument"], b); err != nil {
		return nil, err
	}
	targets, err := b.readRelationships(root["officeDocument"])
	if err != nil {
		return nil, err
	}
	for _, s := range b.Sheets {
		b.sheetPaths[s.Name] = targets[s.ID]
	}
	return b, errors.Join(b.readStyles(targets["styles"]), b.readSharedStrings(targets["sharedStrings"]))
}

func (b *workbookReader) openPart(name string) (io.ReadCloser, error) {
	f := b.parts[name]
	if f == nil {
		return nil, fmt.Errorf("part %q is missing", name)
	}
	return f.Open()
}

func (b *workbookReader) decodePart(name string, out any) error {
	r, err := b.openPart(name)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	return xml.NewDecoder(r).Decode(out)
}

// readRelationships returns the paths that a part refers to, by id and by type. The
// empty name is the package itself.
func (b *workbookReader) readRelationships(name string) (map[string]string, error) {
	var document struct {
		Relationships []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	directory, base := path.Split(name)
	err := b.decodePart(directory+"_rels/"+base+".rels", &document)
	targets := map[string]string{}
	for _, r := range document.Relationships {
		target, isAbsolute := strings.CutPrefix(strings.ToLower(r.Target), "/")
		if !isAbsolute {
			target = path.Join(directory, target)
		}
		targets[r.ID], targets[path.Base(r.Type)] = target, target
	}
	return targets, err
}

func (b *workbookReader) readStyles(name string) error {
	if b.parts[name] == nil {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var document struct {
		Custom []format `xml:"numFmts>numFmt"`
		Styles []format `xml:"cellXfs>xf"`
	}
	err := b.decodePart(name, &document)
	codes, styleFormats := map[int]string{}, make([]int, len(document.Styles))
	for _, f := range document.Custom {
		codes[f.ID] = f.Code
	}
	for i, style := range document.Styles {
		styleFormats[i] = style.ID
	}
	b.isDateStyle = grid.FindDateStyles(styleFormats, codes)
	return err
}

// richText is a shared or inline string. Its phonetic guides are left out.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (t richText) String() string { return unescapeText(t.Text + strings.Join(t.Runs, "")) }

func unescapeText(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // The pattern allows only four digits.
		return string(rune(code))
	})
}

func (b *workbookReader) readSharedStrings(name string) error {
	if b.parts[name] == nil {
		return nil
	}
	var document struct {
		Items []richText `xml:"si"`
	}
	err := b.decodePart(name, &document)
	for _, item := range document.Items {
		b.sharedStrings = append(b.sharedStrings, item.String())
	}
	return err
}

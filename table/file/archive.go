package file

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"assay/internal/suggest"
	"assay/table"
	"assay/table/internal/charset"
)

// member is a file in a zip archive.
type member struct {
	*zip.File
	// name is UTF-8, and uses slashes.
	name string
}

// openArchive returns nil if the input is not a zip archive. A workbook is not one, though
// it has the same container.
func openArchive(in Input) (*zip.ReadCloser, error) {
	if stat, err := os.Stat(in.Path); err != nil || !stat.Mode().IsRegular() {
		return nil, nil // The reader reports the error. A pipe can be read only once.
	}
	f, err := os.Open(in.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	signature, err := io.ReadAll(io.LimitReader(f, 4))
	if err != nil || string(signature) != "PK\x03\x04" && string(signature) != "PK\x05\x06" {
		return nil, err
	}
	archive, err := zip.OpenReader(in.Path)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No member is written to disk.
		if getExtension(in.Name) != ".zip" {
			return nil, nil
		}
		return nil, table.Errorf("the archive is truncated or corrupt (%w); copy or download it again", err)
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "mimetype" }) {
		return nil, archive.Close()
	}
	return archive, nil
}

// selectMembers returns the members that o.Member names or, without it, the only data file.
func selectMembers(archive *zip.Reader, o *Options) ([]member, error) {
	encoding, err := charset.Lookup(o.Encoding)
	if err != nil {
		return nil, err
	}
	var all []member
	for _, f := range archive.File {
		name := f.Name
		if f.NonUTF8 { // Windows writes names in its own code page.
			decoded, _ := encoding.ReadAll(strings.NewReader(name)) // Invalid bytes are replaced.
			name = strings.ToValidUTF8(string(decoded), "?")
		}
		name = strings.ReplaceAll(name, `\`, "/")
		if !strings.HasSuffix(name, "/") && !isHidden(name) {
			all = append(all, member{f, name})
		}
	}
	if len(all) == 0 || len(all) > MaxFiles {
		return nil, table.Errorf("the archive holds %d files, expected 1 to %d", len(all), MaxFiles)
	}
	slices.SortFunc(all, func(a, b member) int { return cmp.Compare(a.name, b.name) })
	selected, err := matchMembers(all, strings.ReplaceAll(o.Member, `\`, "/"))
	remaining := uint64(MaxBytes)
	for _, m := range selected {
		switch {
		case m.Flags&1 != 0:
			return nil, table.Errorf("member %q is encrypted; unpack the archive with its password", m.name)
		case m.UncompressedSize64 > remaining: // archive/zip rejects data past the declared size.
			return nil, table.Errorf("member %q: %w", m.name, errTooLarge)
		}
		remaining -= m.UncompressedSize64
	}
	return selected, err
}

func matchMembers(all []member, pattern string) ([]member, error) {
	filterMembers := func(matches func(name string) bool) []member {
		return slices.DeleteFunc(slices.Clone(all), func(m member) bool { return !matches(m.name) })
	}
	names := make([]string, len(all))
	for i, m := range all {
		names[i] = m.name
	}
	if pattern == "" {
		if len(all) == 1 {
			return all, nil
		}
		if data := filterMembers(isDataFile); len(data) == 1 {
			return data, nil
		}
		return nil, table.Errorf("the archive holds %s; name one as `member`, or stack several with a glob such as `member: \"*%s\"`",
			formatNames(names), path.Ext(names[len(names)-1]))
	}
	if i := slices.Index(names, pattern); i >= 0 {
		return all[i : i+1], nil
	}
	matches := filterMembers(func(name string) bool {
		if !strings.Contains(pattern, "/") {
			name = path.Base(name)
		}
		return name == pattern || doublestar.MatchUnvalidated(strings.ToLower(pattern), strings.ToLower(name))
	})
	switch {
	case len(matches) == 0:
		return nil, table.Errorf("the archive has no member %q%s", pattern, suggest.Hint(pattern, names))
	case len(matches) > 1 && !strings.ContainsAny(pattern, "*?[{"):
		return nil, table.Errorf("member %q could be %q or %q; give its full path", pattern, matches[0].name, matches[1].name)
	}
	return matches, nil
}

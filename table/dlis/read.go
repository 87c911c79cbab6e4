// Package dlis reads well logs in the Digital Log Interchange Standard, API RP66 version 1.
//
// A file is a sequence of logical files. Each defines channels and frames in explicitly
// formatted records, and then holds the frames' rows in indirectly formatted ones.
package dlis

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"assay/table"
	"assay/table/internal/pick"
)

// MaxComponents is the most objects and attributes that a file's channel, frame, origin and
// parameter sets may have together.
const MaxComponents = 2_000_000

var errTooManyComponents = table.Errorf("the DLIS header exceeds the limit of %d objects and attributes", MaxComponents)

const frameDataType = 0

type logicalFile struct {
	number     int
	origin     object
	channels   map[objectName]object
	parameters map[string]object
	frames     map[objectName]*frame
}

type frame struct {
	object
	file *logicalFile
	// label is what the option `sheet` calls it.
	label       string
	recordCount int
}

// catalog is what a first pass over the records finds.
type catalog struct {
	files []*logicalFile
	// frames lists the frames that have data, in the order of their definitions.
	frames                         []*frame
	encryptedCount, undefinedCount int
}

// Read reads the frame that sheet names or numbers, or else the first that has data. An array
// channel becomes the columns NAME[1], NAME[2] and so on, in the file's order.
func Read(ctx context.Context, r io.Reader, sheet string) (*table.Raw, error) {
	data, err := io.ReadAll(r)
	switch {
	case err != nil:
		return nil, err
	case !HasSignature(data):
		return nil, table.Errorf("this is not DLIS version 1: it starts with %q, not a storage unit label", data[:min(len(data), 15)])
	case !hasLabel(data):
		data, err = removeTapeMarkers(data)
		if err != nil {
			return nil, err
		}
	}
	c, err := readCatalog(ctx, data)
	if err != nil {
		return nil, err
	}
	raw := &table.Raw{Point: '.'}
	selected, err := c.selectFrame(raw, sheet)
	if err != nil {
		return nil, err
	}
	describeWell(raw, selected.file)
	channels, err := defineChannels(raw, selected)
	if err != nil {
		return nil, err
	}
	if len(raw.Columns) == 0 {
		return nil, table.Errorf("frame %q has no channel that fits in %d columns", selected.label, table.MaxColumns)
	}
	if err := table.CheckSize(selected.recordCount, len(raw.Columns)); err != nil {
		return nil, err
	}
	return raw, readFrames(ctx, data, selected, channels, raw)
}

// forEachRecord calls visit with each record and the number of its logical file, from 1.
func forEachRecord(ctx context.Context, data []byte, visit func(rec record, fileNumber int) error) error {
	const fileHeaderType = 0
	reader, fileNumber := &recordReader{data: data}, 0
	for {
		rec, err := reader.readRecord()
		if err == io.EOF {
			return nil
		} else if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if fileNumber == 0 || rec.isExplicit && !rec.isEncrypted && rec.recordType == fileHeaderType {
			fileNumber++
		}
		if err := visit(rec, fileNumber); err != nil {
			return err
		}
	}
}

func readCatalog(ctx context.Context, data []byte) (*catalog, error) {
	c, componentBudget := &catalog{}, MaxComponents
	var defined []*frame
	err := forEachRecord(ctx, data, func(rec record, fileNumber int) error {
		if fileNumber > len(c.files) {
			if fileNumber > maxLogicalFiles {
				return table.Errorf("there are more logical files than the limit of %d", maxLogicalFiles)
			}
			c.files = append(c.files, &logicalFile{number: fileNumber, channels: map[objectName]object{}, parameters: map[string]object{}, frames: map[objectName]*frame{}})
		}
		file := c.files[fileNumber-1]
		switch {
		case rec.isEncrypted:
			c.encryptedCount++
		case rec.isExplicit:
			setType, objects, err := parseSet(rec, &componentBudget)
			defined = append(defined, file.addObjects(setType, objects)...)
			return err
		case rec.recordType == frameDataType && len(rec.body) > 0:
			if f := file.frames[(&decoder{rest: rec.body}).readObjectName()]; f != nil {
				f.recordCount++
			} else {
				c.undefinedCount++
			}
		}
		return nil
	})
	for _, f := range defined {
		if f.recordCount == 0 {
			continue
		}
		f.label = f.name.identifier
		if len(c.files) > 1 {
			f.label = strconv.Itoa(f.file.number) + "/" + f.label
		}
		c.frames = append(c.frames, f)
	}
	return c, err
}

const maxLogicalFiles = 10_000

// addObjects records a set's objects, and returns the frames that are new. A later
// definition of an object replaces an earlier one.
func (file *logicalFile) addObjects(setType string, objects []object) (newFrames []*frame) {
	for _, o := range objects {
		switch setType {
		case "ORIGIN":
			if file.origin.template == nil { // The first is the defining origin.
				file.origin = o
			}
		case "CHANNEL":
			file.channels[o.name] = o
		case "PARAMETER":
			file.parameters[o.name.identifier] = o
		case "FRAME":
			if file.frames[o.name] == nil {
				file.frames[o.name] = &frame{file: file}
				newFrames = append(newFrames, file.frames[o.name])
			}
			file.frames[o.name].object = o
		}
	}
	return newFrames
}

func (c *catalog) selectFrame(raw *table.Raw, sheet string) (*frame, error) {
	if len(c.frames) == 0 {
		return nil, table.Errorf("no frame has data: %d records are encrypted, and %d belong to undefined frames", c.encryptedCount, c.undefinedCount)
	}
	labels := make([]string, len(c.frames))
	for i, f := range c.frames {
		labels[i] = f.label
	}
	i, err := pick.Sheet(cmp.Or(sheet, labels[0]), labels)
	if err != nil {
		return nil, err
	}
	raw.Describe("sheet", labels[i])
	if len(labels) > 1 {
		raw.Describe("sheets", strings.Join(labels, ", "))
	}
	if len(labels) > 1 && sheet == "" {
		raw.Notes = append(raw.Notes, fmt.Sprintf("The file has %d frames, and %q is read. `sheet` selects another.", len(labels), labels[0]))
	}
	if c.encryptedCount > 0 {
		raw.Notes = append(raw.Notes, fmt.Sprintf("Encrypted records are skipped: %d.", c.encryptedCount))
	}
	if c.undefinedCount > 0 {
		raw.Notes = append(raw.Notes, fmt.Sprintf("Data records of undefined frames are skipped: %d.", c.undefinedCount))
	}
	return c.frames[i], nil
}

// describeWell records the well's identity, from the origin or else the usual parameters.
func describeWell(raw *table.Raw, file *logicalFile) {
	for _, item := range []struct{ mnemonic, description, attribute, parameter string }{
		{"WELL", "WELL", "WELL-NAME", "WN"}, {"UWI", "UNIQUE WELL ID", "WELL-ID", "UWI"}, {"FLD", "FIELD", "FIELD-NAME", "FN"},
		{"COMP", "COMPANY", "COMPANY", "CN"}, {"SRVC", "SERVICE COMPANY", "PRODUCER-NAME", "SRVC"},
	} {
		value := cmp.Or(file.origin.findAttribute(item.attribute).firstText(), file.parameters[item.parameter].findAttribute("VALUES").firstText())
		raw.Header.Well = append(raw.Header.Well, table.HeaderItem{Mnemonic: item.mnemonic, Value: value, Description: item.description})
	}
	raw.Describe("well", cmp.Or(raw.Header.Well[0].Value, raw.Header.Well[1].Value))
}

func readFrames(ctx context.Context, data []byte, selected *frame, channels []channel, raw *table.Raw) error {
	rowCount := 0
	return forEachRecord(ctx, data, func(rec record, fileNumber int) error {
		if fileNumber != selected.file.number || rec.isExplicit || rec.isEncrypted || rec.recordType != frameDataType {
			return nil
		}
		d := &decoder{rest: rec.body}
		if d.readObjectName() != selected.name {
			return nil
		}
		for len(d.rest) > 0 {
			frameNumber := d.readVariableInt()
			if len(d.rest) == 0 && frameNumber == 0 { // Some producers end the data with an empty frame.
				break
			}
			rowCount++
			if err := table.CheckSize(rowCount, len(raw.Columns)); err != nil {
				return err
			}
			for i := range channels {
				channels[i].readSlot(d)
			}
			if d.failed {
				return newCorruptError(rec.offset, "row %d of frame %q does not match the sizes of its %d channels", frameNumber, selected.label, len(channels))
			}
		}
		return nil
	})
}

package result

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
)

// WriteJSON writes v as indented JSON. It uses version 1 of the encoder, whose meaning of
// omitempty is part of the released formats.
func WriteJSON(w io.Writer, v any) error {
	encoder := jsonv1.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// ReadJSON decodes a file that may have been edited or merged. It skips a byte order mark,
// rejects duplicate keys, and reports the line of a syntax error.
func ReadJSON(data []byte, v any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err := json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.ByteOffset], []byte("\n")), syntax.Err)
	}
	return err
}

// Package stored reads the versioned JSON files that users keep.
package stored

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/envprobe/envprobe/internal/base/doc"
)

// Decode fills target from a file whose "schema" is at most newest, and which has the required field.
func Decode[T any](file string, source []byte, what string, newest int, target *T, required string) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(source, &fields); err != nil {
		return located(file, source, what, err)
	}
	var schema int
	if json.Unmarshal(fields["schema"], &schema) != nil || schema < 1 {
		return fmt.Errorf(`%s: not %s: it has no "schema" number`, file, what)
	}
	if err := CheckSchema(doc.Pos{File: file}, schema, newest); err != nil {
		return err
	}
	if fields[required] == nil || string(fields[required]) == "null" {
		return fmt.Errorf("%s: not %s: it has no %q", file, what, required)
	}
	if err := json.Unmarshal(source, target); err != nil {
		return located(file, source, what, err)
	}
	return nil
}

// CheckSchema refuses a file from a later release.
func CheckSchema(pos doc.Pos, schema, newest int) error {
	if schema > newest {
		return pos.Errorf("schema %d is newer than this envprobe reads (%d); upgrade envprobe", schema, newest)
	}
	return nil
}

func located(file string, source []byte, what string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return doc.At(file, source, int(syntax.Offset)).Errorf("not %s: %w", what, err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		pos := doc.At(file, source, int(mistyped.Offset))
		return pos.Errorf("not %s: %q cannot be a JSON %s", what, mistyped.Field, mistyped.Value)
	}
	return fmt.Errorf("%s: not %s: %w", file, what, err)
}

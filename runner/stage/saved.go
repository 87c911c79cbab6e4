package stage

import (
	"fmt"
	"maps"
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"
)

var (
	fittedTypes = map[string]reflect.Type{}
	fittedNames = map[reflect.Type]string{}

	decoding, _ = cbor.DecOptions{
		MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, MaxNestedLevels: 64, UTF8: cbor.UTF8DecodeInvalid,
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField, FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
	}.DecMode()
	encoding, _ = cbor.EncOptions{Sort: cbor.SortBytewiseLexical, ShortestFloat: cbor.ShortestFloat16}.EncMode()
)

// RegisterFitted lets a *T, which is a Model or a Transform, be saved. Call it from
// init. Saved models hold the name and the keys of T's fields, so these must never change.
// A field's key is its `cbor` tag or, without one, its Go name. An unknown key is an error.
func RegisterFitted[T any](name string) {
	if fittedTypes[name] != nil {
		panic(fmt.Sprintf("fitted type %q is registered twice", name))
	}
	fittedTypes[name], fittedNames[reflect.TypeFor[*T]()] = reflect.TypeFor[T](), name
}

// FittedTypes returns the types given to RegisterFitted, by name.
func FittedTypes() map[string]reflect.Type { return maps.Clone(fittedTypes) }

// Marshal encodes plain data, as CBOR. Equal values give equal bytes.
func Marshal(v any) ([]byte, error) { return encoding.Marshal(v) }

// Unmarshal is the inverse of Marshal.
func Unmarshal(data []byte, v any) error { return decoding.Unmarshal(data, v) }

// Saved holds a Model or Transform inside data that is saved, along with the name
// of its type.
type Saved[T any] struct {
	Value T
}

type savedForm[V any] struct {
	Type  string `cbor:"Type"`
	Value V      `cbor:"Value"`
}

// MarshalCBOR implements cbor.Marshaler.
func (s Saved[T]) MarshalCBOR() ([]byte, error) {
	if any(s.Value) == nil {
		return Marshal(savedForm[any]{})
	}
	name, ok := fittedNames[reflect.TypeOf(s.Value)]
	if !ok {
		return nil, fmt.Errorf("%T cannot be saved: it is not a pointer to a type given to stage.RegisterFitted", s.Value)
	}
	return Marshal(savedForm[any]{name, s.Value})
}

// UnmarshalCBOR implements cbor.Unmarshaler.
func (s *Saved[T]) UnmarshalCBOR(data []byte) error {
	var form savedForm[cbor.RawMessage]
	if err := Unmarshal(data, &form); err != nil || form.Type == "" {
		return err
	}
	t := fittedTypes[form.Type]
	if t == nil {
		return fmt.Errorf("this program has no stage that makes a %q", form.Type)
	}
	value, ok := reflect.New(t).Interface().(T)
	if !ok {
		return fmt.Errorf("a %q is not a %v", form.Type, reflect.TypeFor[T]())
	}
	s.Value = value
	return Unmarshal(form.Value, value)
}

package tree

import "encoding/binary"

// Packed is a slice that is saved as one little-endian byte string.
type Packed[T int32 | uint64 | float32 | float64] []T

// MarshalBinary implements encoding.BinaryMarshaler.
func (p Packed[T]) MarshalBinary() ([]byte, error) {
	return binary.Append([]byte{}, binary.LittleEndian, []T(p))
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (p *Packed[T]) UnmarshalBinary(data []byte) error {
	size := binary.Size(T(0))
	if len(data)%size != 0 {
		return CorruptErrorf("%d bytes are not a multiple of the element size %d", len(data), size)
	}
	*p = nil
	if len(data) == 0 {
		return nil
	}
	*p = make([]T, len(data)/size)
	_, err := binary.Decode(data, binary.LittleEndian, []T(*p))
	return err
}

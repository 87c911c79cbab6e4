package figure

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/tiff/lzw"
)

// The lengths end the stream on both sides of each change of code width, and after a reset.
func TestLZWRoundTrip(t *testing.T) {
	input := make([]byte, 20_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(input) // It never fails.
	clear(input[15_000:])
	for _, start := range []int{0, 250, 765, 1810, 3935, len(input) - 12} {
		for length := start; length < start+12; length++ {
			encoder := newLZWEncoder()
			for _, b := range input[:length] {
				encoder.writeByte(b)
			}
			decoded, err := io.ReadAll(lzw.NewReader(bytes.NewReader(encoder.finish()), lzw.MSB, 8))
			if err != nil || !bytes.Equal(decoded, input[:length]) {
				t.Fatalf("%d bytes decode to %d, with the error %v", length, len(decoded), err)
			}
		}
	}
}

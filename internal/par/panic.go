package par

import (
	"fmt"
	"runtime"
	"strings"
)

// maxStackFrames is enough to locate the bug.
const maxStackFrames = 10

// DescribePanic returns a recovered value and the calls that led to it. Call it from the
// deferred function. The text has no address or goroutine, and ends at the nearest loop
// or at the package that recovers, so that equal panics give equal text.
func DescribePanic(recovered any) string {
	calls := make([]uintptr, 64)
	frames := runtime.CallersFrames(calls[:runtime.Callers(2, calls)])
	packageOf := func(function string) string {
		slash := strings.LastIndexByte(function, '/') + 1
		name, _, _ := strings.Cut(function[slash:], ".")
		return function[:slash] + name
	}
	deferred, more := frames.Next()
	lines := []string{fmt.Sprint(recovered)}
	for more && len(lines) <= maxStackFrames {
		var f runtime.Frame
		f, more = frames.Next()
		if p := packageOf(f.Function); p == packageOf(deferred.Function) || p == "assay/internal/par" {
			break
		} else if p != "runtime" {
			lines = append(lines, fmt.Sprintf("%s (%s:%d)", f.Function, f.File, f.Line))
		}
	}
	return strings.Join(lines, "\n    ")
}

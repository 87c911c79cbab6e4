//go:build !amd64 && !arm64

package neighbor

func vectorKernels() []kernel { return nil }

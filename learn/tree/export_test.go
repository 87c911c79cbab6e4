package tree

// RunWithEachKernelSet calls f with each set of kernels that this processor supports.
func RunWithEachKernelSet(f func()) {
	for _, kernels = range supportedKernels {
		f()
	}
}

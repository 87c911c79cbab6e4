package neighbor

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../tools ./neighbor -pkg neighbor -out ../learn/neighbor/screen_amd64.s -stubs ../learn/neighbor/screen_amd64.go
//go:generate go run -C ../../tools ./neon -skip measure ../learn/neighbor/screen_amd64.s

func vectorKernels() []kernel {
	if !cpu.X86.HasAVX2 {
		return nil
	}
	avx2 := kernel{"AVX2", 16, screenAVX2, roundAVX2, measureAVX2, 11}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VNNI {
		return []kernel{{"AVX-512", 64, screenAVX512, roundAVX2, measureAVX2, 11}, avx2}
	}
	return []kernel{avx2}
}

//go:build (!amd64 && !arm64) || purego

package svm

func listSupportedRoutines() []routines { return []routines{portable} }

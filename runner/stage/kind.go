package stage

// Kind names the interface that a stage's options implement.
type Kind string

// The kinds of stage. KindNone is for options that are only part of a stage, such as a search.
const (
	KindNone      Kind = ""
	KindSource    Kind = "source"
	KindCombiner  Kind = "combiner"
	KindSplitter  Kind = "splitter"
	KindLearner   Kind = "learner"
	KindFitter    Kind = "fitter"
	KindResampler Kind = "resampler"
	KindTransform Kind = "transform"
	KindReporter  Kind = "reporter"

	KindPostprocessor Kind = "postprocessor"
)

// KindOf returns the Kind of options.
func KindOf(options any) Kind {
	switch options.(type) {
	case Source:
		return KindSource
	case Combiner:
		return KindCombiner
	case Splitter:
		return KindSplitter
	case Learner:
		return KindLearner
	case Fitter:
		return KindFitter
	case Resampler:
		return KindResampler
	case Transform:
		return KindTransform
	case Postprocessor:
		return KindPostprocessor
	case Reporter:
		return KindReporter
	}
	return KindNone
}

// IsFitted reports whether stages of this kind are fitted to training rows.
func (k Kind) IsFitted() bool { return k == KindLearner || k == KindFitter || k == KindResampler }

// Learns reports whether options make a stage that learns from rows.
func Learns(options any) bool {
	if s, ok := options.(Stateless); ok && s.Stateless() {
		return false
	}
	return KindOf(options).IsFitted()
}

package plan

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
)

// AnyMetric stands for the metrics that have no tolerance of their own.
const AnyMetric = "default"

// Tolerance is how much worse a metric may get: an amount, or a fraction of its old value.
type Tolerance struct {
	Amount   float64
	Relative bool
}

// ParseTolerance reads a metric's tolerance, such as 0.01 or 2%.
func ParseTolerance(metric, text string) (Tolerance, error) {
	if names := append(listMetricNames(), AnyMetric, Seconds); !slices.Contains(names, metric) {
		return Tolerance{}, fmt.Errorf("there is no metric %q%s", metric, suggest.Hint(metric, names))
	}
	amount, err := config.ParseNumber(text)
	if err != nil || amount < 0 {
		return Tolerance{}, fmt.Errorf("%q is not a tolerance such as 0.01 or 2%%", text)
	}
	return Tolerance{amount, strings.HasSuffix(text, "%")}, nil
}

// Absolute returns the tolerance in the units of a metric that had the value old.
func (t Tolerance) Absolute(old float64) float64 {
	if t.Relative {
		return t.Amount * math.Abs(old)
	}
	return t.Amount
}

// listMetricNames lists every metric that a registered stage can report.
func listMetricNames() []string {
	var names []string
	for _, def := range stage.Defs() {
		for _, m := range def.Metrics {
			names = append(names, m.Name)
		}
	}
	return names
}

func (b *builder) readTolerances() {
	n := b.plan.Tolerance
	if n == nil {
		return
	}
	if n.Kind != config.Mapping {
		n = (&config.Node{Kind: config.Mapping}).With(AnyMetric, n)
	}
	b.plan.Tolerances = map[string]string{}
	for _, metric := range n.Names() {
		if value := n.Get(metric); value != nil {
			_, err := ParseTolerance(metric, value.String())
			b.addError(value.Locate("tolerance", err))
			b.plan.Tolerances[metric] = value.String()
		}
	}
}

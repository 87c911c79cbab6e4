// Package scoring resolves the metrics, class orders and cost matrices that stage options name.
//
// It registers three lists of choices for option tags: oneof:"$metrics" is every metric,
// oneof:"$objectives" is those that a search can optimise with no further option, and
// oneof:"$cost_objectives" adds those that need a cost matrix.
package scoring

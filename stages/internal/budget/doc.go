// Package budget limits the number of models that nested learners fit.
package budget

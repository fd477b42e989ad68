//! Several solvers on the same seeds, with one error rate for all their comparisons.

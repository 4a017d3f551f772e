"""The models with time-invariant team strengths: `mle`, `bayes` and `hierarchical`."""

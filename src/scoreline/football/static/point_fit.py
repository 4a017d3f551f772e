"""A maximum-likelihood fit."""

import polars as pl

from scoreline.football.static.estimates import PointEstimates
from scoreline.football.static.fit import StaticFit
from scoreline.football.static.serialization import build_point_archive
from scoreline.storage import Archive

Z_SCORE_95 = 1.959964  # the 97.5% quantile of the standard normal distribution


class PointFit(StaticFit[PointEstimates]):
    """A fit of `MLE`, from its `fit` or from `scoreline.load`.

    Parameters
    ----------
    model
        The model that was fitted, with `half_life="auto"` replaced by the selected value.
    matches
        The matches, with the model's `alias` and `until` applied.
    training_data
        The weighted results that the model was fitted to.
    estimates
        The maximum-likelihood estimates and their covariance.
    saved_newcomer_prior
        The newcomer prior from a saved file. By default, it is estimated when first needed.
    """

    _diagnostics_template = (
        "log-likelihood {log_likelihood:.3f}, {free_parameters} parameters, AIC {aic:.1f}"
    )

    @property
    def log_likelihood(self) -> float:
        """The maximum of the weighted log-likelihood, including the factorial terms."""
        return self.estimates.log_likelihood

    @property
    def free_parameters(self) -> int:
        """The number of parameters that AIC counts."""
        return self.estimates.free_parameter_count

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * (self.free_parameters - self.log_likelihood)

    def diagnostics(self) -> dict[str, float]:
        """Return the goodness-of-fit statistics.

        Returns
        -------
        `log_likelihood`, `free_parameters`, `aic` and `effective_matches`, by name.
        """
        return {
            "log_likelihood": self.log_likelihood,
            "free_parameters": self.free_parameters,
            "aic": self.aic,
            "effective_matches": self.effective_matches,
        }

    def summary(self) -> pl.DataFrame:
        """Return every parameter's estimate, standard error and 95% Wald interval.

        Returns
        -------
        One row per parameter: `parameter`, `team`, `value`, `sd`, `low_95` and `high_95`.
        """
        value, sd = self._predictor.estimates.mean, self._predictor.estimates.sd
        half_width = Z_SCORE_95 * sd
        return self._build_summary(
            value=value, sd=sd, low_95=value - half_width, high_95=value + half_width
        )

    def _build_archive(self) -> Archive:
        return build_point_archive(self.estimates, self.newcomer)

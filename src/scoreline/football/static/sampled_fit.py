"""A fit that holds posterior draws."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from scoreline.football.static.estimates import SampledEstimates
from scoreline.football.static.fit import RATING_COLUMNS, StaticFit
from scoreline.football.static.serialization import build_sampled_archive
from scoreline.inference.diagnostics import (
    Diagnostics,
    compute_diagnostics,
    compute_monte_carlo_error,
)
from scoreline.inference.summaries import compute_hdi, estimate_mode
from scoreline.storage import Archive
from scoreline.utils.arrays import Floats

if TYPE_CHECKING:
    from xarray import DataTree


class SampledFit(StaticFit[SampledEstimates]):
    """A fit of `Hierarchical` or `Bayes`, from the model's `fit` or from `scoreline.load`.

    Parameters
    ----------
    model
        The model that was fitted, with `half_life="auto"` replaced by the selected value.
    matches
        The matches, with the model's `alias` and `until` applied.
    training_data
        The weighted results that the model was fitted to.
    estimates
        The posterior draws and their diagnostics.
    saved_newcomer_prior
        The newcomer prior from a saved file. By default, it is estimated when first needed.
    """

    _diagnostics_template = (
        "{chains} chains of {draws:,} draws, R-hat {r_hat:.3f}, "
        "ESS {ess_bulk:,.0f} bulk and {ess_tail:,.0f} tail, {divergences} divergences"
    )

    @cached_property
    def draws(self) -> dict[str, Floats]:
        """Read-only draws: (chain, draw, team) for `attack` and `defence`, else (chain, draw)."""
        strength_indices = self._predictor.get_strength_indices(self.teams)
        strengths = np.moveaxis(self._predictor.estimates.values[strength_indices], 1, -1)
        strengths.flags.writeable = False
        league_draws = zip(self.estimates.league_names, self.estimates.league_values, strict=True)
        return dict(zip(RATING_COLUMNS, strengths, strict=True)) | dict(league_draws)

    @property
    def divergences(self) -> int:
        """The number of divergent transitions among the draws."""
        return int(self.estimates.is_divergent.sum())

    def diagnostics(self) -> dict[str, float]:
        """Return the sample size, and the worst R-hat and ESS of any parameter.

        Returns
        -------
        `chains`, `draws` (per chain), `r_hat`, `ess_bulk`, `ess_tail`, `divergences` and
        `effective_matches`, by name.
        """
        r_hat, ess_bulk, ess_tail = Diagnostics(*self.estimates.diagnostics).get_worst_values()
        chain_count, draw_count = self.estimates.is_divergent.shape
        return {
            "chains": chain_count,
            "draws": draw_count,
            "r_hat": r_hat,
            "ess_bulk": ess_bulk,
            "ess_tail": ess_tail,
            "divergences": self.divergences,
            "effective_matches": self.effective_matches,
        }

    def summary(self) -> pl.DataFrame:
        """Return every parameter's posterior summary and convergence diagnostics.

        Returns
        -------
        One row per parameter: `parameter`, `team`, `value` (the mean), `sd`, `mode`, the
        highest-density intervals `low_75` to `high_75` and `low_95` to `high_95`, `naive_error`,
        `mc_error`, `r_hat`, `ess_bulk` and `ess_tail`. `mc_error` is the Monte Carlo error of the
        mean, and `naive_error` is what it would be for independent draws.
        """
        estimates = self._predictor.estimates
        sorted_draws = np.sort(estimates.values.reshape(len(estimates.values), -1))
        low_75, high_75 = compute_hdi(sorted_draws, 0.75)
        low_95, high_95 = compute_hdi(sorted_draws, 0.95)
        return self._build_summary(
            value=estimates.mean,
            sd=estimates.sd,
            mode=np.array([estimate_mode(draws) for draws in sorted_draws]),
            low_75=low_75,
            high_75=high_75,
            low_95=low_95,
            high_95=high_95,
            naive_error=estimates.sd / np.sqrt(sorted_draws.shape[1]),
            mc_error=compute_monte_carlo_error(estimates.values),
            **compute_diagnostics(estimates.values)._asdict(),
        )

    def to_arviz(self) -> DataTree:
        """Convert the draws for ArviZ's plots and statistics.

        Returns
        -------
        The `posterior` and `sample_stats` groups, without parameters that are fixed at zero.

        Raises
        ------
        ImportError
            If ArviZ is not installed.
        """
        try:
            import arviz
        except ImportError:
            raise ImportError('to_arviz requires ArviZ: pip install ".[arviz]"') from None
        groups = {
            "posterior": {name: draws for name, draws in self.draws.items() if draws.any()},
            "sample_stats": {"diverging": self.estimates.is_divergent},
        }
        data_tree: DataTree = arviz.from_dict(
            groups,
            coords={"team": list(self.teams)},
            dims={name: ["team"] for name in RATING_COLUMNS},
        )
        return data_tree

    def _build_archive(self) -> Archive:
        return build_sampled_archive(self.estimates, self.newcomer)

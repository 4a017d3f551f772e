"""The result of a football backtest."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import polars as pl

from scoreline.betting.settlement import Betting
from scoreline.betting.staking import Staking
from scoreline.data.schema import OUTCOMES
from scoreline.evaluation.result import BacktestResult
from scoreline.utils.arrays import Floats
from scoreline.utils.validation import validate_integer, validate_type

MAX_BIN_COUNT = 1000


@dataclass(frozen=True, repr=False)
class Backtest(BacktestResult):
    """The result of `scoreline.backtest`. In `table`, deviances are sums and scores are means.

    Parameters
    ----------
    per_match
        One row for each match and each model or the market, with its scores. `scored` marks the
        rows that `table` summarizes.
    models
        The models' names.
    unpriced
        The matches that each model, or the market, did not price.
    labels
        The columns that identify each test match, with teams spelled as in its source row.
    rows
        The test matches with all their columns, including the odds.
    market_statistics
        Each model's probabilities (statistic, match), from which `betting` prices any offer.
    """

    unpriced: pl.DataFrame
    labels: pl.DataFrame
    rows: pl.DataFrame
    market_statistics: dict[str, Floats]

    _breakdowns: ClassVar = {name: pl.col(name) for name in ("season", "division", "promoted")}
    _paired_scores: ClassVar[dict[str, Literal["mean", "sum"]]] = {
        "log_loss": "mean",
        "rps": "mean",
        "brier": "mean",
    }
    _repr_columns = ("model", "matches", "log_loss", "rps", "brier")

    def betting(self, staking: Staking | None = None) -> Betting:
        """Simulate each model's bets on the matches that it priced.

        Parameters
        ----------
        staking
            The rules for selecting and sizing bets. By default, `Staking()`.

        Returns
        -------
        The settled bets.

        Raises
        ------
        ScorelineError
            If `staking` is not a `Staking`, or the matches lack the odds that it names.
        """
        staking = validate_type("staking", staking or Staking(), Staking, "a scoreline.Staking")
        return Betting.from_forecasts(self.labels, self.rows, self.market_statistics, staking)

    def calibration(self, bins: int = 10) -> pl.DataFrame:
        """Compare the probabilities of a home win, a draw and an away win with their frequencies.

        Parameters
        ----------
        bins
            The number of probability bins of equal width, from 1 to 1,000.

        Returns
        -------
        One row for each forecaster and non-empty bin, with the mean `forecast` and the `observed`
        frequency. `z` is their difference in standard errors, assuming independent matches.

        Raises
        ------
        ScorelineError
            If `bins` is invalid.
        """
        bins = validate_integer("bins", bins, 1, MAX_BIN_COUNT)
        scored_rows = self.per_match.filter("scored").with_row_index()
        probability, occurred = pl.col("probability"), pl.col("occurred")
        result_sign = (pl.col("home_goals") - pl.col("away_goals")).sign()
        outcome_rows = pl.concat(
            scored_rows.select(
                "index", "model", probability=f"p_{outcome}", occurred=result_sign == sign
            )
            for outcome, sign in zip(OUTCOMES, (1, 0, -1), strict=True)
        ).with_columns(bin=(probability * bins).floor().clip(upper_bound=bins - 1))
        # The outcomes of one match are mutually exclusive, so those in one bin are one event.
        bin_probability = probability.sum().over("index", "bin")
        model_order = pl.Enum(scored_rows["model"].unique(maintain_order=True))
        return (
            outcome_rows.with_columns(variance=probability * (1 - bin_probability))
            .group_by("model", "bin")
            .agg(
                forecasts=pl.len(),
                forecast=probability.mean(),
                observed=occurred.mean(),
                z=(occurred - probability).sum() / pl.col("variance").sum().sqrt(),
            )
            .sort(pl.col("model").cast(model_order), "bin")
            .select(
                "model",
                (pl.col("bin") / bins).alias("low"),
                ((pl.col("bin") + 1) / bins).alias("high"),
                pl.exclude("model", "bin"),
            )
        )

    def _build_aggregations(self) -> list[pl.Expr]:
        total_log_loss = pl.col("total_log_loss").filter("total_scored")
        return [
            pl.len().alias("matches"),
            pl.col(*self._paired_scores).mean(),
            _sum_or_null("result_deviance"),
            _sum_or_null("score_deviance"),
            pl.col("kl_from_market").mean(),
            _sum_or_null("kl_from_market").alias("kl_total"),
            total_log_loss.count().alias("total_matches"),
            total_log_loss.mean(),
        ]

    def _summarize_matches(self, match_filter: pl.Expr, against: str) -> pl.DataFrame:
        table = super()._summarize_matches(match_filter, against)
        unpriced_models = self.unpriced.filter(match_filter)["model"]
        return table.with_columns(
            unpriced=pl.Series([(unpriced_models == model).sum() for model in table["model"]]),
            **_compare_deviances("result"),
            **_compare_deviances("score"),
        )


def _sum_or_null(column: str) -> pl.Expr:
    """Return the sum of `column`, or null if all its values are null."""
    return pl.when(pl.col(column).count() > 0).then(pl.col(column).sum())


def _compare_deviances(prefix: str) -> dict[str, pl.Expr]:
    """Return the excess over the lowest deviance, the likelihood ratio, and its normalization."""
    difference = pl.col(f"{prefix}_deviance") - pl.col(f"{prefix}_deviance").min()
    likelihood_ratio = (-difference / 2).exp()
    return {
        f"{prefix}_difference": difference,
        f"{prefix}_factor": likelihood_ratio,
        f"{prefix}_weight": likelihood_ratio / likelihood_ratio.sum(),
    }

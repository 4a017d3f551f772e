"""Estimate the effect of a first-leg lead on second-leg goal rates, and test it out of sample.

    python benchmarks/second_legs.py DATA/football

The ties are from the European Cup, in James Curley's engsoccerdata. Each is forecast by a dynamic
fit to the weeks before its first leg. The copula already updates the teams' strengths on the first
leg, so the response is the residual effect.
"""

import logging
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import scoreline as sl
from scoreline.competitions.context import SimulationContext
from scoreline.football import legs
from scoreline.football.sport import FOOTBALL
from scoreline.protocols import predict_determined

FIRST_SEASON, FIRST_TEST_SEASON = 1960, 1990
LEAD_COUNT = legs.LEAD_RESPONSE.shape[1]
GRID_SIZE = 16
ITERATION_COUNT = 8


class TieForecasts(NamedTuple):
    """Ties with their forecasts, from the side of the team that hosts the first leg."""

    ties: pl.DataFrame
    grids: np.ndarray
    """(leg, tie, first team's goals, second team's goals)"""
    correlation: np.ndarray

    @property
    def leads(self):
        return (self.ties["home_goals"] - self.ties["away_goals"]).to_numpy()

    @property
    def second_leg_goals(self):
        """(team, tie)"""
        return self.ties["second_leg_scored", "second_leg_conceded"].to_numpy().T

    def select_ties(self, mask):
        return TieForecasts(self.ties.filter(mask), self.grids[:, mask], self.correlation[mask])


def read_ties(data_directory):
    """Return all matches, and one row per two-legged tie."""
    path = data_directory / "engsoccerdata" / "champs.csv"
    rows = pl.read_csv(path, null_values="NA", infer_schema=False).select(
        "Season", "round", "leg", "home", "tiewinner",
        date=pl.col("Date").str.to_date(), away="visitor", neutral=pl.col("round") == "final",
        home_goals=pl.col("hgoal").cast(int), away_goals=pl.col("vgoal").cast(int),
    )  # fmt: skip
    second_legs = rows.filter(leg="2").select(
        "Season", "round", home="away", away="home",
        second_leg_scored="away_goals", second_leg_conceded="home_goals",
    )  # fmt: skip
    ties = (
        rows.filter(leg="1")
        .join(second_legs, ["Season", "round", "home", "away"])
        .with_columns(season=pl.col("Season").cast(int))
        .filter(pl.col("season") >= FIRST_SEASON)
    )
    return sl.read(rows.drop("Season", "round", "leg", "tiewinner")), ties.sort("date")


def forecast_ties(matches, ties):
    """Return the forecasts of the ties that a weekly refit can price."""
    fit, priced_ties, grids, correlations = None, [], [], []
    weeks = ties.group_by(pl.col("date").dt.truncate("1w"), maintain_order=True)
    for (week_start,), week_ties in weeks:
        history = matches.before(week_start)
        fit = fit.refit(history) if fit else sl.Dynamic().fit(history)
        _, is_priced, _ = predict_determined(fit.predict, week_ties["date", "home", "away"])
        week_ties = week_ties.filter(is_priced)
        forecast = legs.predict_legs(fit, week_ties["date", "home", "away"], leg_count=2)
        padded_grids = np.pad(
            legs.stack_score_grids(forecast), ((0, 0), (0, GRID_SIZE), (0, GRID_SIZE))
        )
        first_grids, second_grids = np.split(padded_grids[:, :GRID_SIZE, :GRID_SIZE], 2)
        context = SimulationContext(FOOTBALL, fit)
        variances = [
            context.compute_rating_uncertainty(pair, week_start).difference_variance
            for pair in week_ties["home", "away"].rows()
        ]
        priced_ties.append(week_ties)
        grids.append(np.array([first_grids, second_grids.mT]))
        correlations.append(
            legs.compute_leg_correlation(first_grids, second_grids, np.array(variances))
        )
    return TieForecasts(
        pl.concat(priced_ties), np.concatenate(grids, axis=1), np.concatenate(correlations)
    )


def predict_second_legs(forecasts, response):
    """Return the normalized second-leg grids, conditional on each first leg's lead."""
    leads, second_grids = forecasts.leads, np.empty(forecasts.grids[1].shape)
    for lead in np.unique(leads):
        has_lead = leads == lead
        distribution = legs.TwoLegDistribution(
            *forecasts.grids[:, has_lead], forecasts.correlation[has_lead], response
        )
        second_grids[has_lead] = distribution.condition_on_lead(lead)
    return second_grids / second_grids.sum(axis=(1, 2), keepdims=True)


def estimate_response(forecasts):
    """Return the response for which expected goals equal observed goals, by iterative scaling."""
    leads, cell_count = forecasts.leads, 2 * LEAD_COUNT
    is_trailing = np.array([leads < 0, leads > 0])
    cell_indices = (is_trailing * LEAD_COUNT + abs(leads).clip(max=LEAD_COUNT - 1)).ravel()
    observed_goals = np.bincount(cell_indices, forecasts.second_leg_goals.ravel(), cell_count)
    response = np.zeros((2, LEAD_COUNT))
    for _ in range(ITERATION_COUNT):
        rates = legs.compute_expected_goals(predict_second_legs(forecasts, response))
        expected_goals = np.bincount(cell_indices, rates.ravel(), cell_count).clip(min=1e-9)
        ratios = np.where(observed_goals > 0, observed_goals / expected_goals, 1)
        response += np.log(ratios).reshape(2, LEAD_COUNT)
        response[1, 0] = response[0, 0]
    return response


def compute_log_losses(forecasts, response):
    """Return the log losses of the second-leg score and of the aggregate result, as (2, tie)."""
    grids, leads = predict_second_legs(forecasts, response), forecasts.leads
    scored, conceded = forecasts.second_leg_goals
    margins = np.subtract.outer(np.arange(GRID_SIZE), np.arange(GRID_SIZE))
    aggregate_signs = np.sign(leads[:, None, None] + margins)
    is_observed_result = aggregate_signs == np.sign(leads + scored - conceded)[:, None, None]
    score_probabilities = grids[np.arange(len(leads)), scored, conceded]
    return -np.log([score_probabilities, (grids * is_observed_result).sum((1, 2))])


def main(data_directory):
    logging.disable()
    forecasts = forecast_ties(*read_ties(data_directory))
    seasons, season_gains = forecasts.ties["season"].to_numpy(), []
    for test_season in range(FIRST_TEST_SEASON, seasons.max() + 1):
        response = estimate_response(forecasts.select_ties(seasons < test_season))
        test_forecasts = forecasts.select_ties(seasons == test_season)
        baseline_losses = compute_log_losses(test_forecasts, 0 * response)
        season_gains.append(baseline_losses - compute_log_losses(test_forecasts, response))
    gains = np.hstack(season_gains)
    print(
        f"{len(seasons)} ties; each of the {gains.shape[1]} from {FIRST_TEST_SEASON} out of sample."
    )
    for target, tie_gains in zip(("second leg's score", "aggregate result"), gains, strict=True):
        standard_error = tie_gains.std() / np.sqrt(len(tie_gains))
        print(
            f"Log loss saved on the {target}: {tie_gains.mean():+.4f} "
            f"(standard error {standard_error:.4f})"
        )
    print("The response from all ties:", estimate_response(forecasts).round(2).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))

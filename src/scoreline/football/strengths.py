"""Forecasts from user-supplied parameters."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scoreline.football.static.likelihood import compute_home_shares
from scoreline.football.team_resolver import TeamResolver
from scoreline.forecast import Forecast
from scoreline.protocols import Fixtures, to_fixture_table
from scoreline.utils.messages import ScorelineError, format_list
from scoreline.utils.validation import build_argument_error


@dataclass(frozen=True, kw_only=True)
class Strengths:
    """Fixed model parameters, on the log scale of a fit's `ratings`.

    Parameters
    ----------
    attack
        Each team's additive effect on its log goal rate.
    defence
        Each team's additive effect on its opponent's log goal rate. Lower is better.
    home_advantage
        Added to the home side's log goal rate, or split equally at a neutral ground.
    intercept
        The log goal rate of an away side when attack and defence are zero.
    rho
        The Dixon-Coles dependence parameter. By default, goals are independent Poisson counts.

    Raises
    ------
    ScorelineError
        If `attack` and `defence` are not mappings with the same teams.
    """

    attack: Mapping[str, float]
    defence: Mapping[str, float]
    home_advantage: float = 0.0
    intercept: float = 0.0
    rho: float | None = None

    def __post_init__(self) -> None:
        for parameter, ratings in ("attack", self.attack), ("defence", self.defence):
            if not (isinstance(ratings, Mapping) and all(isinstance(key, str) for key in ratings)):
                raise build_argument_error(parameter, "a mapping from teams to numbers", ratings)
        if incomplete_teams := sorted(self.attack.keys() ^ self.defence.keys()):
            raise ScorelineError(
                "`attack` and `defence` must have the same teams, "
                f"but only one has {format_list(incomplete_teams)}."
            )

    def predict(self, fixtures: Fixtures, *, neutral: bool = False) -> Forecast:
        """Forecast any number of fixtures.

        Parameters
        ----------
        fixtures
            (home, away) pairs, matches from `scoreline.read`, or a polars table with `home` and
            `away` columns.
        neutral
            Whether to treat every fixture as played at a neutral ground.

        Returns
        -------
        The score distribution of each fixture, in order.

        Raises
        ------
        ScorelineError
            If `fixtures` is malformed, a team is unknown, or `rho` is out of range for a fixture.
        """
        teams = tuple(self.attack)
        fixture_table = TeamResolver(teams, teams).resolve_fixtures(
            to_fixture_table(fixtures, neutral=neutral)
        )
        sides = fixture_table["home"].to_list(), fixture_table["away"].to_list()
        attack = np.array([[self.attack[team] for team in side] for side in sides])
        defence = np.array([[self.defence[team] for team in side] for side in sides])
        home_effect = self.home_advantage * compute_home_shares(fixture_table["neutral"].to_numpy())
        home_rates, away_rates = np.exp(self.intercept + home_effect + attack + defence[::-1])
        return Forecast.from_rates(home_rates, away_rates, rho=self.rho, fixtures=fixture_table)

"""A simulated competition, for the demo and for use without data files."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from scoreline.afl.data.layouts import STATISTICS
from scoreline.afl.data.reading import read
from scoreline.afl.data.records import Records
from scoreline.data.merging.columns import SIDES
from scoreline.utils.arrays import Floats, Ints
from scoreline.utils.validation import validate_integer

CLUBS = (
    *("Banksia", "Coolibah", "Currawong", "Ironbark", "Jarrah", "Karri"),
    *("Mallee", "Mulga", "Saltbush", "Spinifex", "Waratah", "Wattle"),
)
SQUAD_SIZE, LINEUP_SIZE, ROUNDS_PER_SEASON = 28, 22, 22
DEFAULT_SEASON_COUNT, DEFAULT_UNPLAYED_ROUND_COUNT = 3, 4
START_DATE = date(2030, 3, 23)
# A player's mean count of each of STATISTICS, and the effect of performance on its logarithm.
BASE_RATES = np.array(
    [9.6, 7, 4, 0.57, 0.42, 1.7, 2.9, 1.7, 2.3, 1.7, 2.3, 0.85, 0.85, 6.4, 0.5, 0.5, 2.2, 0.4]
)
PERFORMANCE_LOADINGS = np.array(
    [0.3, 0.2, 0.3, 1, 0.7, 0.1, 0, -0.3, 0.6, 0.2, -0.2, 0.1, -0.1, 0.25, 0.4, 1, 0, 1]
)
HOME_ADVANTAGE = 0.04  # in units of performance
RAIN_PENALTY = 0.04  # in units of performance, per unit of log(1 + mm)
MEAN_RUSHED_BEHINDS = 2


def invented_competition(
    seed: int = 0,
    *,
    seasons: int = DEFAULT_SEASON_COUNT,
    rounds_left: int = DEFAULT_UNPLAYED_ROUND_COUNT,
) -> Records:
    """Simulate a competition of twelve fictional clubs, with players, venues and weather.

    Parameters
    ----------
    seed
        The random seed.
    seasons
        The number of seasons, each of 22 rounds.
    rounds_left
        The number of final rounds that are fixtures. At least one round must be played.

    Returns
    -------
    The competition's records.

    Raises
    ------
    ScorelineError
        If an argument is not an integer in its range.
    """
    return read(*generate_tables(seed, seasons, rounds_left))


def generate_files(seed: int = 0) -> dict[str, pl.DataFrame]:
    """Return the tables of `invented_competition`, by file name."""
    tables = generate_tables(seed, DEFAULT_SEASON_COUNT, DEFAULT_UNPLAYED_ROUND_COUNT)
    return dict(zip(("games.csv", "players.csv", "venues.csv"), tables, strict=True))


def generate_tables(seed: int, seasons: int, rounds_left: int) -> list[pl.DataFrame]:
    """Return the games, player statistics and venues. See `invented_competition`."""
    rng, club_count = np.random.default_rng(validate_integer("seed", seed)), len(CLUBS)
    round_count = validate_integer("seasons", seasons, 1) * ROUNDS_PER_SEASON
    rounds_left = validate_integer("rounds_left", rounds_left, 0, round_count - 1)
    skills = rng.normal(0, 0.3, (club_count, SQUAD_SIZE)) + rng.normal(0, 0.12, (club_count, 1))
    games, player_tables = [], []
    for week_index in range(round_count):
        season_index, round_index = divmod(week_index, ROUNDS_PER_SEASON)
        game_date = START_DATE + timedelta(weeks=52 * season_index + round_index)
        for club_indices in rng.permutation(club_count).reshape(-1, 2):
            home, away = (CLUBS[index] for index in club_indices)
            rain = round(rng.exponential(6) * (rng.random() < 0.3), 1)
            game = {
                "date": game_date,
                "round": round_index + 1,
                "home": home,
                "away": away,
                "venue": f"{home} Oval",
                "rain": rain,
                "wind": int(rng.integers(5, 35)),
            }
            games.append(game)
            if week_index >= round_count - rounds_left:
                continue
            lineups, counts = _simulate_game(rng, skills[club_indices], rain)
            for side, club, lineup, side_counts in zip(
                SIDES, (home, away), lineups, counts, strict=True
            ):
                rows = pl.DataFrame(side_counts, [*STATISTICS], orient="row")
                rushed_behinds = int(rng.poisson(MEAN_RUSHED_BEHINDS))
                game[f"{side}_goals"] = rows["goals"].sum()
                game[f"{side}_behinds"] = rows["behinds"].sum() + rushed_behinds
                player_names = pl.Series([f"{club} {index + 1}" for index in lineup])
                player_tables.append(
                    rows.with_columns(date=game_date, team=pl.lit(club), player=player_names)
                )
    venues = pl.DataFrame(
        {
            "venue": [f"{club} Oval" for club in CLUBS],
            "latitude": rng.uniform(-38, -28, club_count),
            "longitude": rng.uniform(135, 152, club_count),
        }
    )
    return [pl.DataFrame(games, infer_schema_length=None), pl.concat(player_tables), venues]


def _simulate_game(
    rng: np.random.Generator, squad_skills: Floats, rain: float
) -> tuple[Ints, Ints]:
    """Return the squad indices selected, (side, player), and counts, (side, player, statistic)."""
    lineups = (squad_skills + rng.gumbel(0, 0.4, (2, SQUAD_SIZE))).argsort()[:, -LINEUP_SIZE:]
    skills = np.take_along_axis(squad_skills, lineups, 1)
    home_effect = (HOME_ADVANTAGE + rng.normal(0, 0.06)) * np.array([[1], [-1]])
    side_effects = home_effect - skills[::-1].mean(axis=1, keepdims=True)
    performances = skills + side_effects - RAIN_PENALTY * np.log1p(rain)
    return lineups, rng.poisson(BASE_RATES * np.exp(PERFORMANCE_LOADINGS * performances[..., None]))

import pytest

import scoreline as sl

from reference_tables import build_results, build_strengths


@pytest.fixture(scope="session")
def league_matches():
    return sl.invented_league()


@pytest.fixture(scope="session")
def league_fit(league_matches):
    return sl.Dynamic().fit(league_matches)


@pytest.fixture
def small_league_simulator():
    """A function that simulates a season from match tuples, with known team strengths."""

    def simulate_small_league(matches, teams="ABCD", **options):
        history = sl.read(build_results(matches))
        return sl.simulate_season(build_strengths(teams), history, **options)

    return simulate_small_league

import pytest

from scoreline import afl
from scoreline.afl.data.synthetic import generate_tables


@pytest.fixture(scope="session")
def invented_tables():
    """The games, players and venues of an invented competition."""
    return generate_tables(0, 3, 2)


@pytest.fixture(scope="session")
def invented_records(invented_tables):
    return afl.read(*invented_tables)


@pytest.fixture(scope="session")
def soldier_fit(invented_records):
    return afl.Soldier().fit(invented_records)


@pytest.fixture(scope="session")
def fast_model():
    return afl.Soldier(draws=2000)

"""The built-in alias tables."""

import pytest

import scoreline as sl
from scoreline.afl.data.venues import VENUES
from scoreline.data.clubs import AFL_CLUBS, FOOTBALL_CLUBS, lookup_club

from support import FOOTBALL_DATA_DIRECTORY, FOOTBALL_DIRECTORY, requires_real_data


@pytest.mark.parametrize(
    "table", [FOOTBALL_CLUBS, AFL_CLUBS, VENUES], ids=lambda table: table.path.stem
)
def test_no_alias_belongs_to_two_entries(table):
    assert table.entries
    for entry in table.entries:
        assert {table.find_entry(name) for name in (entry.name, *entry.aliases)} == {entry}


def test_every_football_alias_resolves_to_its_club():
    for entry in FOOTBALL_CLUBS.entries:
        assert {lookup_club(name).name for name in (entry.name, *entry.aliases)} == {entry.name}


def test_keys_ignore_case_and_need_no_entry():
    assert VENUES.get_key("marvel stadium") == VENUES.get_key("Docklands")
    assert VENUES.get_key("New Oval") == VENUES.get_key("NEW OVAL") != VENUES.get_key("Docklands")


@requires_real_data
def test_football_data_clubs_are_distinct_and_other_publishers_names_resolve_to_them():
    table = sl.read(FOOTBALL_DATA_DIRECTORY / "*" / "[0-9]*.csv").table()
    assert "home_as_written" not in table.columns
    club_names = {club.name for club in map(lookup_club, table["home"].unique()) if club}
    for filename in ("fixturedownload_epl_2026-27.csv", "football-data-org_PL_2023.json"):
        teams = set(sl.read(FOOTBALL_DIRECTORY / "wild" / filename).table()["home"])
        assert len({lookup_club(team).name for team in teams} & club_names) == 20

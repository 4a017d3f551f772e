"""The published results that the tuning and accuracy scripts read."""

import json
from pathlib import Path

import polars as pl

import scoreline as sl

COUNTRIES = {
    "england": ("E0", "E1"),
    "france": ("F1", "F2"),
    "germany": ("D1", "D2"),
    "italy": ("I1", "I2"),
    "spain": ("SP1", "SP2"),
}
LAST_SEASON = 2021
UNDERSTAT_NAMES = {
    "Manchester City": "Man City",
    "Manchester United": "Man United",
    "Newcastle United": "Newcastle",
    "Queens Park Rangers": "QPR",
    "West Bromwich Albion": "West Brom",
    "Wolverhampton Wanderers": "Wolves",
}


def list_season_files(data_directory: Path, divisions, first=2003, last=LAST_SEASON):
    """`first` and `last` are the start years of the seasons."""
    file_names = (f"{year % 100:02}{(year + 1) % 100:02}.csv" for year in range(first, last + 1))
    return [
        data_directory / "football-data" / division / name
        for name in file_names
        for division in divisions
    ]


def add_understat_xg(data_directory: Path, matches):
    """Return `matches` with Understat's xG for the Premier League."""
    rows = [
        {
            "season": f"{path.stem[-4:]}/{int(path.stem[-2:]) + 1}",
            "home": UNDERSTAT_NAMES.get(match["h"]["title"], match["h"]["title"]),
            "away": UNDERSTAT_NAMES.get(match["a"]["title"], match["a"]["title"]),
            "home_xg": float(match["xG"]["h"]),
            "away_xg": float(match["xG"]["a"]),
        }
        for path in sorted((data_directory / "understat").glob("EPL_*.json"))
        for match in json.loads(path.read_text("utf-8"))["dates"]
        if match["isResult"]
    ]
    return sl.read(matches.table().join(pl.DataFrame(rows), ["season", "home", "away"], "left"))

"""The figures in docs/betting.md.

python benchmarks/betting.py DATA    # DATA holds football-data/
"""

import logging
import sys
from pathlib import Path

import polars as pl

import scoreline as sl
from scoreline.football.value_bets import NEGLIGIBLE_STAKE

from published import COUNTRIES, list_season_files

if __name__ == "__main__":
    logging.getLogger("scoreline").setLevel(logging.ERROR)
    pl.Config(tbl_cols=-1, float_precision=3, tbl_width_chars=200)
    divisions = [division for pair in COUNTRIES.values() for division in pair]
    matches = sl.read(list_season_files(Path(sys.argv[1]), divisions, 2010))
    models = {"dynamic": sl.Dynamic(), "goals alone": sl.Dynamic(signals="goals")}
    result = sl.backtest(matches, models, start="2017-07-01")
    print(f"{result.rows.height:,} matches")
    for odds in ("average", "best"):
        for staking in (
            sl.Staking(odds=odds),
            sl.Staking(odds=odds, weight=1, stake=NEGLIGIBLE_STAKE),
        ):
            betting = result.betting(staking)
            print(staking, betting.weights, betting.table(), sep="\n")

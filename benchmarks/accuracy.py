"""Compute the tables in docs/accuracy.md.

    python benchmarks/accuracy.py DATA BASELINES

DATA holds football-data/, understat/ and internationals/. BASELINES holds the peers' forecasts:
penaltyblog_dixon_coles.csv.gz and fivethirtyeight.csv.gz.
"""

import json
import logging
import sys
from pathlib import Path

import polars as pl

import scoreline as sl
from scoreline.evaluation import scoring_rules
from scoreline.football.dynamic.tuning import load_default_tunings
from scoreline.inference import bootstrap

from published import COUNTRIES, add_understat_xg, list_season_files

START_DATE = "2017-07-01"
MATCH_KEY = ["date", "home", "away"]
SIGNAL_SETS = ("goals", "goals,shots", "goals,shots,odds")
HELD_OUT_TUNINGS = json.loads(Path(__file__).with_name("held_out.json").read_text())


def build_models(country):
    """Return the held-out and the default dynamic models, and the rating systems, by label."""
    held_out_models = {
        signals: sl.Dynamic(signals=signals, tuning=HELD_OUT_TUNINGS[country])
        for signals in SIGNAL_SETS
    }
    default_models = {
        f"{signals} (shipped)": sl.Dynamic(signals=signals) for signals in SIGNAL_SETS
    }
    baselines = sl.Elo(), sl.PiRatings(), sl.Massey(), sl.Colley()
    return held_out_models | default_models | {model.name: model for model in baselines}


def backtest_top_divisions(data_directory):
    """Return every model's per-match scores in each country's top division."""
    results = (
        sl.backtest(
            sl.read(list_season_files(data_directory, divisions)),
            build_models(country),
            start=START_DATE,
            division=divisions[0],
        )
        for country, divisions in COUNTRIES.items()
    )
    return pl.concat(result.per_match for result in results)


def add_peer_scores(scores, baseline_directory, peer_name):
    """Return `scores` on the matches that the peer forecast, followed by the peer's scores."""
    forecasts = pl.read_csv(baseline_directory / f"{peer_name}.csv.gz", try_parse_dates=True)
    forecasts = forecasts.join(scores.filter(model="market").drop("^p_.*$", "division"), MATCH_KEY)
    probabilities = forecasts["p_home", "p_draw", "p_away"].to_numpy()
    outcomes = scoring_rules.compute_outcome_index(
        forecasts["home_goals"].to_numpy(), forecasts["away_goals"].to_numpy()
    )
    peer_scores = forecasts.select(
        *MATCH_KEY,
        "promoted",
        model=pl.lit(peer_name),
        log_loss=scoring_rules.compute_log_loss(probabilities, outcomes),
        rps=scoring_rules.compute_rps(probabilities, outcomes),
    )
    return pl.concat([scores.join(peer_scores, MATCH_KEY, "semi"), peer_scores], how="diagonal")


def summarize_gaps(scores, peer_name):
    """Return each model's log-loss gap to the market, also as a share of the peer's gap."""
    market_scores = scores.filter(model="market").select(*MATCH_KEY, market_log_loss="log_loss")
    scores = scores.join(market_scores, MATCH_KEY, maintain_order="left").with_columns(
        gap=pl.col("log_loss") - pl.col("market_log_loss")
    )
    rows = []
    for (model,), model_scores in scores.group_by("model", maintain_order=True):
        lower_bound, upper_bound = bootstrap.compute_bootstrap_interval(
            model_scores["gap"].to_numpy(), model_scores["date"].to_physical().to_numpy()
        )
        promoted_scores = model_scores.filter(promoted="first five")
        rows.append(
            {"model": model, "matches": model_scores.height}
            | model_scores["log_loss", "rps", "gap", "total_log_loss"].mean().row(0, named=True)
            | {
                "low": lower_bound,
                "high": upper_bound,
                "early": promoted_scores.height,
                "promoted": promoted_scores["log_loss"].mean(),
            }
        )
    table = pl.DataFrame(rows)
    return table.with_columns(share=pl.col("gap") / table.filter(model=peer_name)["gap"].item())


def measure_xg_gains(data_directory):
    """Yield the gain from xG in England, for each set of signals.

    The tuning without England has no xG data, so the xG hyperparameters have their start values.
    """
    matches = sl.read(list_season_files(data_directory, COUNTRIES["england"]))
    matches = add_understat_xg(data_directory, matches)
    for base_signals in SIGNAL_SETS:
        models = {
            signals: sl.Dynamic(signals=signals, tuning=HELD_OUT_TUNINGS["england"])
            for signals in (base_signals, f"{base_signals},xg")
        }
        result = sl.backtest(matches, models, start=START_DATE, division="E0")
        table = result.table(against=base_signals)
        yield table.select("model", "matches", "log_loss", "kl_from_market", "^log_loss_gap.*$")


def score_unseen_leagues(data_directory):
    """Yield each model's log loss on matches that were in no tuning."""
    club_directory = data_directory / "football-data"
    leagues = {
        "Argentina": (club_directory / "extra" / "ARG.csv", "2014-01-01"),
        "Brazil": (club_directory / "extra" / "BRA.csv", "2014-01-01"),
        "League One": (club_directory / "E2", "2019-07-01"),
        "Internationals": (data_directory / "internationals" / "results.csv", "2022-01-01"),
    }
    models = {
        "dynamic": sl.Dynamic(),
        "goals": sl.Dynamic(signals="goals"),
        "not adapted": sl.Dynamic(tuning=load_default_tunings()["clubs"]),
        "elo": sl.Elo(),
    }
    for league, (path, start_date) in leagues.items():
        table = sl.backtest(sl.read(path), models, start=start_date).table()
        losses = dict(table["model", "log_loss"].rows())
        yield {"league": league, "matches": table["matches"][0]} | losses


def score_half_lives(data_directory):
    models = {str(days): sl.MLE(half_life=days) for days in (None, 120, 365, "auto")}
    for top_division, _ in COUNTRIES.values():
        matches = sl.read(list_season_files(data_directory, [top_division], first=2013))
        table = sl.backtest(matches, models, start="2019-07-01").table()
        yield table["model", "matches", "log_loss"]


def main():
    logging.getLogger("scoreline").setLevel(logging.ERROR)
    pl.Config(
        tbl_rows=-1, tbl_cols=-1, float_precision=4, tbl_width_chars=200, tbl_formatting="MARKDOWN"
    )
    pl.Config(tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True)
    data_directory, baseline_directory = map(Path, sys.argv[1:])
    scores = backtest_top_divisions(data_directory)
    for peer_name in ("penaltyblog_dixon_coles", "fivethirtyeight"):
        peer_scores = add_peer_scores(scores, baseline_directory, peer_name)
        print(summarize_gaps(peer_scores, peer_name), end="\n\n")
    print(pl.concat(measure_xg_gains(data_directory)), end="\n\n")
    print(pl.from_dicts([*score_unseen_leagues(data_directory)]), end="\n\n")
    groups = pl.concat(score_half_lives(data_directory)).group_by("model", maintain_order=True)
    print(groups.agg(pl.sum("matches"), pl.col("log_loss").dot("matches") / pl.sum("matches")))


if __name__ == "__main__":
    main()

import json
import shlex

import pytest

import scoreline as sl
from scoreline import afl
from scoreline.cli import main
from scoreline.evaluation.sweeps import sweep, sweep_models

from support import CASES_DIRECTORY, approx, read_case

START_DATE = str(read_case("season_20").table()["date"][300])


def run_backtest_command(options):
    path = CASES_DIRECTORY / "season_20.csv"
    main(["backtest", str(path), "--start", START_DATE, *shlex.split(options)])


def test_sweep_labels_every_combination():
    assert sweep(sl.Elo(seed=3), k=[10, 20], home_advantage=0) == {
        "elo k=10 home_advantage=0": sl.Elo(k=10, home_advantage=0, seed=3),
        "elo k=20 home_advantage=0": sl.Elo(k=20, home_advantage=0, seed=3),
    }


def test_dotted_name_sets_a_nested_field():
    (model,) = sweep(sl.Dynamic(), {"tuning.margin.drift": [0.5]}).values()
    assert model.tuning.margin.drift == 0.5 != model.tuning.total.drift
    (model,) = sweep(afl.Soldier(), {"constants.noise": [30]}).values()
    assert model.constants == afl.Soldier().constants._replace(noise=30)


def test_sweep_models_applies_each_setting_to_the_models_that_have_it():
    assert sweep_models([sl.Elo(), sl.MLE(), sl.Massey()], {"k": [10, 20], "half_life": 90}) == {
        "elo k=10": sl.Elo(k=10),
        "elo k=20": sl.Elo(k=20),
        "mle half_life=90": sl.MLE(half_life=90),
        "massey": sl.Massey(),
    }


def test_command_applies_each_setting_to_the_models_that_have_it(capsys):
    run_backtest_command(
        "--model mle --model dynamic --model elo --refit never --format json --jobs 0 "
        "--sweep half-life=90,none --sweep signals=goals+shots"
    )
    models = {
        "mle half_life=90": sl.MLE(half_life=90),
        "mle half_life=None": sl.MLE(),
        "dynamic signals=goals,shots": sl.Dynamic(),
        "elo": sl.Elo(),
    }
    table = sl.backtest(read_case("season_20"), models, start=START_DATE, refit="never").table()
    actual = {row["model"]: row["log_loss"] for row in json.loads(capsys.readouterr().out)}
    assert actual == approx(dict(table["model", "log_loss"].rows()), 1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sweep k=10,20", "Dynamic has no setting called 'k'"),
        ("--sweep tuning.margin.drfit=1", "drift"),
        ("--sweep tuning.lapses=no", "must be true or false"),
        ("--sweep family=3", "3"),
        ("--model elo --sweep k=ten", "must be a number"),
        ("--model elo --sweep k=500", "must be a number from 0 to 200, got 500"),
        ("--model elo --sweep k", "a name and its values"),
        ("--model elo --sweep k=1 --sweep k=2", "in one --sweep"),
    ],
)
def test_invalid_sweep_reports_the_cause(options, message, capsys):
    with pytest.raises(SystemExit):
        run_backtest_command(options)
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("value_count", [0, 40])
def test_empty_or_oversized_sweep_is_rejected(value_count):
    with pytest.raises(sl.ScorelineError, match="1 to 1,000 combinations"):
        sweep(sl.Elo(), k=range(value_count), home_advantage=range(value_count))

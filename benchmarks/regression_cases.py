"""The cases of `regression.py`, named `<area>/<name>`. They use only the CLI and the public API.

Paths are relative to the workspace. Every file that a case writes to `out/` is recorded.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

import scoreline as sl

FOOTBALL = "data/football"
SEASONS = f"{FOOTBALL}/football-data"
E0 = f"{SEASONS}/E0/2122.csv"
TWO_DIVISIONS = " ".join(
    f"{SEASONS}/{division}/{season}.csv" for division in ("E0", "E1") for season in ("2021", "2122")
)
UNDERSTAT = f"{FOOTBALL}/understat/EPL_2021.json"
WYSCOUT = f"{FOOTBALL}/wyscout/matches_England.json"
INTERNATIONALS = f"{FOOTBALL}/internationals/results.csv"
BASE = "test_cases/base.csv"
MID_SEASON = f"{E0} --until 2022-03-01"
MATCH = "--match Liverpool 'Man City'"
SPRING_BACKTEST = f"backtest {E0} --start 2022-04-15"
SAMPLED = f"{BASE} --mc-error 0.02"
AFL_RESULTS = "data/afl/matches.csv --until 2012-06-01"
AFL_PLAYERS = (
    "data/afl/matches.csv data/afl/player_stats/2011.csv.gz data/afl/player_stats/2012.csv.gz "
    "data/afl/weather.csv data/afl/venues.csv"
)
AFL_INVENTED = "afl_league --until 2030-07-01"
FAMILIES = (
    *("poisson", "dixon-coles", "bivariate", "negative-binomial"),
    *("zero-inflated", "weibull-copula", "conway-maxwell"),
)
BASELINES = ("elo", "pi", "massey", "colley")
MARGIN_METHODS = ("multiplicative", "additive", "power", "shin", "odds-ratio")
EDGE_CASES = (
    *("all_neutral", "cross_only", "high_scoring", "lopsided_rho", "never_scored", "round_one"),
    *("score_31_0", "two_groups", "weighted_neutral", "zero_weight_team", "zero_weights"),
)
LAYOUT_PATTERNS = (
    *("wild/*", "more-layouts/*", "other-leagues/*", "openfootball/*/*", "wyscout/*"),
    *("understat/EPL_2014.json", "internationals/*", "engsoccerdata/*"),
    *("transfermarkt/games.csv.gz", "football-data/*.*", "football-data/extra/*"),
    *("football-data/[GT]1/*", "football-data/E0/9[34]*", "football-data/E0/0[0-5]*"),
    *("football-data/E1/2627.csv", "football-data/E2/2526.csv", "football-data/?[12]/1920.csv"),
)
AFL_LAYOUT_PATTERNS = (
    *("afl/*.csv", "afl/fitzroy/*", "afl/lineups/*", "afl/odds/*", "afl/squiggle/*"),
    *("afl/player_stats/2020.csv.gz", "afl_advanced/*", "aflw/*"),
)
MERGES = {
    "understat": f"{E0} {UNDERSTAT}",
    "four_publishers": f"{SEASONS}/E0/1718.csv {WYSCOUT} {FOOTBALL}/understat/EPL_2017.json "
    f"{FOOTBALL}/openfootball/2017-18/en.1.json",
    "italy": f"{SEASONS}/I1/1718.csv {FOOTBALL}/openfootball/2017-18/it.1.json",
    "spain": f"{SEASONS}/SP1/1718.csv {FOOTBALL}/wyscout/matches_Spain.json",
    "two_divisions": TWO_DIVISIONS,
    "league_and_cup": "cases/inputs/league.csv cases/inputs/league_cup.csv",
    "fixtures": "cases/inputs/double_results.csv cases/inputs/double_fixtures.csv",
    "namesakes": "cases/inputs/namesake_portugal.csv cases/inputs/namesake_uruguay.csv",
}
INPUT_FILES = {
    "aliases.csv": "Alder,Alder Town\n",
    "dutch.csv": "Dag;Thuis;Uit;T;U\n05/08/23;Alder;Birch;2;1\n06/08/23;Birch;Elm;0;0\n",
    "rules.toml": 'points = [2, 1, 0]\ntie_breaks = ["wins", "head-to-head points", "goals"]\n'
    "[deductions]\nOakhaven = 4\n[zones]\neurope = [1, 3]\nrelegation = [-2, -1]\n",
    "cup.toml": 'name = "Cup"\nneutral = true\nhosts = ["Oakhaven"]\n[groups]\n'
    'A = ["Oakhaven", "Ashcombe", "Quarrydown"]\nB = ["Pennywhistle", "Ironholt", "Eastmere"]\n'
    '[[rounds]]\nname = "semi-final"\nlegs = 2\nties = [["A1", "B2"], ["B1", "A2"]]\n'
    '[[rounds]]\nname = "final"\n',
}


@dataclass(frozen=True)
class Case:
    """CLI commands to run in order, and optionally a function whose return value is recorded."""

    commands: tuple[str, ...] = ()
    function: Callable[[], object] | None = None
    allow_error: bool = False
    """Whether a non-zero exit status is a result to record rather than a failure."""


def create_case(*commands, allow_error=False):
    return Case(commands, allow_error=allow_error)


def create_variants(command, *option_strings):
    """One case that runs `command` with each option string."""
    return Case(tuple(f"{command} {options}" for options in option_strings))


def create_api_case(function, *arguments):
    return Case(function=partial(function, *arguments))


def create_model_case(inputs, match, *ratings_options):
    """Fit and save a model, then query the saved fit."""
    return create_case(
        f"fit {inputs} -o out/fit.scoreline",
        *(f"ratings out/fit.scoreline {option}" for option in ("", "--league", *ratings_options)),
        f"predict out/fit.scoreline {match}",
        f"predict out/fit.scoreline {match} --neutral --scores",
    )


def read_matches(*paths):
    try:
        return sl.read(*paths).table()
    except sl.ScorelineError:
        return "ScorelineError"


def read_afl_games(*paths):
    try:
        return sl.afl.read(*paths).played()
    except sl.ScorelineError:
        return "ScorelineError"


def create_read_case(*paths, views=("files", "columns", "rows")):
    commands = tuple(f"check {' '.join(paths)} --show {view}" for view in views)
    return Case(commands, partial(read_matches, *paths), allow_error=True)


def run_update(model_name, settings):
    matches = sl.invented_league()
    fit = getattr(sl, model_name)(**settings).fit(sl.invented_league(rounds_played=20))
    updated = fit.update(matches)
    updated.save("out/fit.scoreline")
    loaded = sl.load("out/fit.scoreline")
    declared = loaded.declare(new="Tarn").predict([("Oakhaven", "Tarn")], neutral=True)
    tables = [(copy.ratings(), copy.league(), copy.predict().table()) for copy in (updated, loaded)]
    return {"tables": tables, "declared": declared.table()}


def run_dynamic_api():
    matches = sl.read(E0, UNDERSTAT)
    fit = sl.Dynamic(until="2022-03-01").fit(matches)
    fixed = sl.Dynamic(tuning=fit.tuning, signals="goals,xg").fit(matches)
    forecast = fit.predict([("Liverpool", "Man City")], date="2022-09-01")
    return [fit.signals, fit.history(0.8), fit.diagnostics(), fixed.ratings(), forecast.table()]


def run_covariates(model_name, settings):
    index = pl.int_range(pl.len())
    table = pl.read_csv(BASE).with_columns(home_rest=index % 5, away_rest=index % 3, rain=index % 4)
    names = ["rest", "rain"]
    model = getattr(sl, model_name)(covariates=names, **settings)
    fit = model.fit(sl.read(table, covariates=names))
    fixtures = table.head(3).select("home", "away", "home_rest", "away_rest", "rain")
    return [fit.league(), fit.ratings(), fit.predict(fixtures).table()]


def run_static_api():
    matches = sl.read(BASE)
    sampled = sl.Hierarchical(mc_error=0.02, seed=4).fit(matches)
    point = sl.MLE(family="dixon-coles").fit(matches)
    return {
        "draws": {name: (draws.shape, draws[:2, :20]) for name, draws in sampled.draws.items()},
        "sampled": [sampled.summary(), sampled.diagnostics()],
        "point": [point.log_likelihood, point.aic, point.summary(), point.diagnostics()],
        "comparison": sl.compare({"poisson": sl.MLE().fit(matches), "dixon-coles": point}),
    }


def run_forecast_api():
    forecast = sl.Forecast.from_rates([1.6, 2.2], [1.1, 0.7], rho=-0.1)
    strengths = sl.Strengths(attack={"A": 0.3, "B": 0}, defence={"A": -0.1, "B": 0})
    return {
        "tables": [forecast.table(), forecast.scores(), forecast.simulate(50, seed=1)],
        "arrays": [forecast.outcomes(), forecast.grid(0), forecast.probability(2, 1)],
        "over": forecast.mean(sum(forecast.goals) > 2.5),
        "in_play": sl.prices(sl.in_play(forecast, [0, 2], [1, 2], minute=[60, 88])),
        "strengths": strengths.predict([("A", "B")]).table(),
    }


def run_odds_api():
    books = [[2.1, 3.4, 3.6], [1.5, 4.5, 7.0]]
    fair = sl.remove_margin(books, "shin")
    return {
        "fair": fair,
        "with_margin": [sl.add_margin(fair, 0.08, method) for method in MARGIN_METHODS],
        "notation": [sl.decimal_odds([-150, 280], "american"), sl.odds_table(["11/10", "4/5"])],
        "rates": sl.implied_rates(result=books),
        "settlement": [sl.Bet("handicap", "home", -0.75).settle(goals, 1) for goals in range(4)],
    }


def run_betting_api():
    staking = sl.Staking(kelly=0.5, weight=0.5, bankroll=500)
    betting = sl.backtest(sl.read(E0), sl.Dynamic(), start="2022-04-01").betting(staking)
    matches = sl.read("league")
    bets, record = sl.value(sl.Dynamic().fit(matches), matches.fixtures(), staking)
    return {
        "betting": [betting.table(), betting.table("market"), betting.bets, betting.weights],
        "value": [bets, record],
        "arbitrage": sl.arbitrage([[2.2, 3.3, 3.6], [2.0, 3.7, 4.0]], stake=500),
    }


class LeagueAverage:
    """A user-defined model."""

    def fit(self, matches):
        self.home, self.away = matches.played()["home_goals", "away_goals"].mean().row(0)
        return self

    def predict(self, fixtures):
        return sl.Forecast.from_rates([self.home] * len(fixtures), self.away, fixtures=fixtures)


def run_backtest_api():
    models = {"average": LeagueAverage(), **sl.sweep(sl.Elo(), k=[10, 30])}
    return sl.backtest(sl.invented_league(), models, start="2030-12-01").table()


def run_competitions_api():
    matches = sl.invented_league()
    fit = sl.Dynamic().fit(matches)
    season = sl.simulate_season(fit, matches, runs=2000, top=[4], seed=3)
    _, home, away = season.fixtures.row(0)
    teams = list(fit.teams[:4])
    rounds = [{"name": "semi-final", "teams": teams, "draw": True, "legs": 2}, {"name": "final"}]
    cup = sl.simulate_cup(fit, {"rounds": rounds}, runs=2000)
    return {
        "season": [season.table(), season.what_if(f"{home} 2-0 {away}").table()],
        "history": sl.season_history(sl.Dynamic(), matches, steps=3, runs=500),
        "tie": sl.simulate_tie(fit, *teams[:2], first_leg=(3, 0)).table(),
        "cup": [cup.table(), cup.odds()],
        "league_table": sl.league_table(matches),
    }


def run_afl_api(settings):
    fit = sl.afl.Soldier(draws=2000, **settings).fit(sl.afl.invented_competition(seasons=1))
    fit.save("out/fit.scoreline")
    forecast = sl.afl.load("out/fit.scoreline").predict(rain=8)
    return {
        "fit": [fit.ratings(), fit.player_ratings(), fit.diagnostics(), fit.history()],
        "lineups": fit.lineups(),
        "forecast": [forecast.table(), forecast.prices(), forecast.monash()],
        "blowout": forecast.mean(forecast.margins > 39.5),
    }


def run_named_lineups():
    lineups = pl.read_csv("data/afl/lineups/selections_2026_round6.csv")
    lineups = lineups.filter(pl.col("team").is_in(["Carlton", "Collingwood"]))
    records = sl.afl.read("data/afl/fitzroy/afltables_2026.csv.gz", "data/afl/venues.csv", lineups)
    fit = sl.afl.Soldier(until="2026-04-15", draws=2000).fit(records)
    return [fit.predict().table(), fit.lineups()]


def run_afl_backtest_api():
    records = sl.afl.invented_competition(seasons=1)
    return sl.afl_backtest(records, sl.afl.Soldier(draws=1000), start="2030-07-01").table()


def find_files(directory, *patterns):
    """Return the matching data files as POSIX paths relative to `directory`."""
    paths = {path for pattern in patterns for path in directory.glob(pattern)}
    files = (path for path in paths if path.is_file() and path.suffix != ".md")
    return sorted(path.relative_to(directory).as_posix() for path in files)


def build_read_cases(data_directory):
    for name in find_files(data_directory.parent / "cases", "**/*"):
        yield f"cases/{name}", create_read_case(f"cases/{name}")
    for name in find_files(data_directory / "football", *LAYOUT_PATTERNS):
        yield name, create_read_case(f"{FOOTBALL}/{name}", views=("files",))
    for name, paths in MERGES.items():
        yield f"merge_{name}", create_read_case(*paths.split(), views=("columns", "names", "rows"))
    columns = ["date=Dag", "home=Thuis", "away=Uit", "home_goals=T", "away_goals=U"]
    options = " ".join(f"--column {column}" for column in columns)
    yield (
        "options",
        create_case(
            f"table dutch.csv {options} --date-order dmy --alias-file aliases.csv",
            f"table {SEASONS}/all-euro-data-2018-2019.xlsx --sheet E0",
        ),
    )


def build_afl_read_cases(data_directory):
    paths = [f"data/{name}" for name in find_files(data_directory, *AFL_LAYOUT_PATTERNS)]
    for path in paths:
        yield path, create_api_case(read_afl_games, "data/afl/matches.csv", path)
    for name in find_files(data_directory.parent / "cases", "inputs/afl*"):
        path = f"cases/{name}"
        commands = (
            f"afl ratings {path}",
            f"afl ratings {path} cases/inputs/afl_results.csv --players",
        )
        yield path, Case(commands, partial(read_afl_games, path), allow_error=True)
    yield "squiggle_games", create_case("afl ratings data/afl/squiggle/games_2019.json")
    for name, inputs in {
        "afltables": "data/afl/fitzroy/afltables_2026.csv.gz",
        "footywire": "data/afl/fitzroy/footywire_2010_2019.csv.gz data/afl/matches.csv "
        "--until 2010-07-01",
    }.items():
        yield f"players_{name}", create_case(f"afl ratings {inputs} --players")
    yield (
        "ambiguous_lineup",
        create_case(
            "afl tip data/afl/fitzroy/afltables_2026.csv.gz data/afl/venues.csv "
            "data/afl/lineups/selections_2026_round6.csv --until 2026-04-15",
            allow_error=True,
        ),
    )
    yield "named_lineups", create_api_case(run_named_lineups)


def build_dynamic_cases():
    yield "real", create_model_case(f"{TWO_DIVISIONS} {UNDERSTAT}", MATCH, "--history")
    yield "invented", create_case("ratings league", "predict league")
    yield "division", create_case(f"ratings {TWO_DIVISIONS} --division E1")
    yield "internationals", create_case(f"ratings {INTERNATIONALS} --until 1960-01-01")
    yield (
        "declarations",
        create_case(
            f"predict {E0} --new Luton --like Hull=Leeds:0.3,Burnley:0.7 --alias Reds=Liverpool "
            "--match Luton Reds --match Hull Luton --date 2022-08-20",
            "predict league/results.csv --fixtures league/fixtures.csv",
        ),
    )
    for signal in ("goals", "shots", "xg", "odds", "goals,odds"):
        command = f"predict {E0} {UNDERSTAT} --signals {signal} {MATCH}"
        yield f"signals_{signal.replace(',', '_')}", create_case(command)
    for family in FAMILIES:
        yield family, create_model_case(f"{MID_SEASON} --family {family}", MATCH)
    for name in EDGE_CASES:
        yield name, create_case(f"ratings test_cases/{name}.csv", allow_error=True)
    yield "api", create_api_case(run_dynamic_api)
    yield "update", create_api_case(run_update, "Dynamic", {})
    yield "covariates", create_api_case(run_covariates, "Dynamic", {})


def build_static_cases():
    match = "--match Alder Birch"
    for family in FAMILIES:
        inputs = f"{E0} --model mle --family {family}"
        yield f"mle_{family}", create_model_case(inputs, MATCH, "--summary")
        inputs = f"{SAMPLED} --model hierarchical --family {family}"
        yield f"hierarchical_{family}", create_model_case(inputs, match, "--summary")
    for family in FAMILIES[:2]:
        inputs = f"{SAMPLED} --model bayes --family {family}"
        yield f"bayes_{family}", create_model_case(inputs, match, "--summary")
    yield "hierarchical_real", create_case(f"ratings {WYSCOUT} --model hierarchical --no-intercept")
    yield (
        "bayes_real",
        create_case(
            f"predict {E0} --model bayes --half-life 200 --seed 2 --mc-error 0.02 --new Luton "
            "--like Hull=Leeds:0.3,Burnley:0.7 --match Hull Luton"
        ),
    )
    yield (
        "half_life",
        create_variants(
            f"ratings {TWO_DIVISIONS} --model mle", "--half-life 180", "--half-life auto"
        ),
    )
    yield "many_teams", create_case("ratings test_cases/teams_300.csv --model mle")
    for name in EDGE_CASES:
        command = f"ratings test_cases/{name}.csv --model mle --family dixon-coles"
        yield f"mle_{name}", create_case(command, allow_error=True)
    yield (
        "compare",
        create_case(
            f"compare {E0}",
            f"compare {SAMPLED} --model hierarchical --model bayes --family poisson",
        ),
    )
    yield "api", create_api_case(run_static_api)
    for model_name, settings in {"MLE": {}, "Hierarchical": {"mc_error": 0.02}}.items():
        suffix = model_name.lower()
        yield f"update_{suffix}", create_api_case(run_update, model_name, settings)
        yield f"covariates_{suffix}", create_api_case(run_covariates, model_name, settings)


def build_baseline_cases():
    for model in BASELINES:
        yield f"{model}_real", create_model_case(f"{TWO_DIVISIONS} --model {model}", MATCH)
        yield f"{model}_invented", create_case(f"predict league --model {model}")
    for model_name in ("Elo", "PiRatings", "Massey", "Colley"):
        yield f"update_{model_name.lower()}", create_api_case(run_update, model_name, {})


def build_market_cases():
    price = "price --rates 1.6 1.1"
    yield "price_fit", create_case(f"price {E0} {MATCH} --margin 5%", "price league --market 1x2")
    yield (
        "price_rates",
        create_variants(
            price,
            "--rho -0.1",
            "--score 0-1 --minute 60",
            "--bet '1x2 home and total over 2.5' --bet 'handicap away +0.75'",
            "--market handicap --margin 4% --style fractional",
            "--market total --margin 4% --style american",
        ),
    )
    for method in MARGIN_METHODS:
        yield (
            method,
            create_case(
                f"odds 2.1 3.4 3.6 --method {method} --margin 8%",
                f"{price} --market 1x2 --market total --margin 5% --method {method}",
            ),
        )
    yield (
        "odds",
        create_variants(
            "odds",
            "11/10 12/5 13/5",
            "-150 +280 +400 --style american",
            "1.3 1.6 2.2 3.5 --winners 2",
        ),
    )
    yield (
        "rates",
        create_variants(
            "rates",
            "--result 2.1 3.4 3.6",
            "--result 2.1 3.4 3.6 --total 2.5 1.9 1.95",
            "--total 2.75 1.95 1.95 --handicap -0.25 1.85 2.05 --rho -0.05",
        ),
    )
    yield "forecast_api", create_api_case(run_forecast_api)
    yield "odds_api", create_api_case(run_odds_api)


def build_betting_cases():
    yield (
        "kelly",
        create_variants(
            "kelly",
            "2.4 3.3 3.3 --probability 0.52 0.29 0.19",
            "2.0 1.9 --probability 55% 45% --push 0 20% --simultaneous --fraction 0.5",
        ),
    )
    yield "arbitrage", create_case("arbitrage 2.2 3.7 4.0 --stake 500")
    yield (
        "hedge",
        create_variants(
            "hedge --stake 100 --odds 5", "--against 3.9 4.2", "--lay 2.1 --commission 2%"
        ),
    )
    yield "value", create_variants("value league", "--bankroll 500", "--weight 1 --stake 1%")
    yield (
        "value_real",
        create_case(f"value {E0} --until 2022-05-01 --fixtures {SEASONS}/E0/2122.csv --weight 1"),
    )
    for name, options in {
        "learned_weight": "--odds best",
        "kelly_stakes": "--weight 1 --kelly 0.5 --bankroll 500",
        "flat_stakes": "--weight 0.5 --stake 2% --odds closing --on total --on handicap",
    }.items():
        command = f"backtest {TWO_DIVISIONS} --start 2022-03-01 --bet --bets out/bets.csv"
        yield name, create_case(f"{command} {options}")
    yield "api", create_api_case(run_betting_api)


def build_backtest_cases():
    predictions = "--predictions out/predictions.csv"
    for model in ("dynamic", "mle", *BASELINES):
        yield model, create_case(f"{SPRING_BACKTEST} --model {model} {predictions}")
    for model in ("hierarchical", "bayes"):
        options = f"--model {model} --refit never --mc-error 0.02 --market bookmakers"
        yield model, create_case(f"{SPRING_BACKTEST} {options} {predictions}")
    for group in ("season", "division", "promoted"):
        options = f"--start 2021-04-01 --end 2021-10-01 --model dynamic --model elo --by {group}"
        yield f"by_{group}", create_case(f"backtest {TWO_DIVISIONS} {options}")
    yield (
        "options",
        create_variants(
            SPRING_BACKTEST, "--calibration", "--refit week", "--model elo --sweep k=10,30"
        ),
    )
    yield (
        "invented",
        create_case(
            f"backtest league --start 2030-11-01 {predictions}",
            "backtest league --start 2030-11-01 --sweep signals=goals,goals+odds --jobs 2",
        ),
    )
    yield "api", create_api_case(run_backtest_api)


def build_competition_cases():
    season = f"season {MID_SEASON} --runs 2000"
    yield (
        "table",
        create_variants(
            "table", TWO_DIVISIONS, f"{SEASONS}/SP1/2122.csv", "league --rules rules.toml"
        ),
    )
    for view in ("table", "odds", "positions", "matches", "points", "standings"):
        yield f"season_{view}", create_case(f"{season} --show {view}")
    yield (
        "season_options",
        create_variants(
            season,
            "--if 'Liverpool beat Man City' --deduct Everton=8 --top 6 --bottom 5",
            "--fixed --seed 5 --jobs 1",
            "--model mle",
            "--model elo",
            "--model hierarchical --mc-error 0.02",
        ),
    )
    for division in ("E1", "SP1", "I1", "D1", "F1"):
        command = f"season {SEASONS}/{division}/2122.csv --until 2022-04-01 --runs 2000"
        yield f"season_{division}", create_case(command)
    yield "season_rules", create_case("season league --rules rules.toml --runs 2000")
    yield (
        "tie",
        create_variants(
            f"tie {E0} --teams Liverpool 'Man City'",
            *("", "--first-leg 3-0 --away-goals", "--first-leg 1-2 --respond"),
            *("--legs 1 --neutral", "--no-extra-time --fixed", "--model mle"),
        ),
    )
    yield (
        "cup",
        create_variants(
            "cup league --draw cup.toml --runs 2000",
            *(
                "",
                "--show odds",
                "--show positions",
                "--show matches",
                "--if 'Oakhaven 0-1 Ashcombe'",
            ),
        ),
    )
    yield (
        "world_cup",
        create_case(
            f"cup {INTERNATIONALS} --model elo --draw world-cup-2018 --until 2018-06-25 --runs 2000"
        ),
    )
    yield "api", create_api_case(run_competitions_api)


def build_afl_cases():
    saved = "out/fit.scoreline"
    views = ("prices", "margins", "monash", "squiggle")
    for name, inputs in {
        "invented": AFL_INVENTED,
        "real": f"{AFL_PLAYERS} --until 2012-06-01",
    }.items():
        yield (
            name,
            create_case(
                f"afl fit {inputs} -o {saved}",
                f"afl ratings {saved}",
                f"afl ratings {saved} --players",
                f"afl tip {saved}",
                *(f"afl tip {saved} --show {view}" for view in views),
            ),
        )
    yield (
        "results_only",
        create_case(
            f"afl tip {AFL_RESULTS} --match Geelong Sydney --venue MCG --draws 2000 --seed 2"
        ),
    )
    yield (
        "lineup_changes",
        create_case(
            f"afl tip {AFL_INVENTED} --match Waratah Banksia --out 'Waratah 22' "
            "--in Recruit=Waratah --rain 12 --wind 30 --draws 2000"
        ),
    )
    yield (
        "season_real",
        create_case("afl season data/afl/matches.csv --until 2011-07-15 --runs 2000"),
    )
    yield (
        "season_invented",
        create_variants(
            f"afl season {AFL_INVENTED} --runs 2000",
            "--top 2",
            "--show positions",
            "--show matches",
        ),
    )
    yield (
        "backtest_real",
        create_case(
            "afl backtest data/afl/matches.csv data/afl/player_stats/2017.csv.gz data/afl/odds "
            "data/afl/squiggle/tips_2017_2022.csv.gz --start 2017-06-01 --end 2017-07-01 "
            "--draws 1000 --predictions out/predictions.csv"
        ),
    )
    yield (
        "backtest_sweep",
        create_case(
            "afl backtest afl_league --start 2030-06-01 --end 2030-07-01 --draws 1000 "
            "--sweep weather=true,false"
        ),
    )
    yield "backtest_api", create_api_case(run_afl_backtest_api)
    yield "api", create_api_case(run_afl_api, {})
    for setting in ("lineups", "venue", "weather", "nonlinear", "varying_sd"):
        yield f"api_without_{setting}", create_api_case(run_afl_api, {setting: False})


def build_chart_cases():
    backtest = f"{E0} --start 2022-04-01"
    for kind, options in {
        **dict.fromkeys(("scores", "legs"), f"{E0} {MATCH}"),
        **dict.fromkeys(("rankings", "map", "history"), E0),
        "seasons": f"{TWO_DIVISIONS} --division E0",
        "positions": f"{MID_SEASON} --runs 1000",
        "title-odds": "league --runs 200",
        **dict.fromkeys(("density", "modes", "trace", "ranks", "autocorrelation"), SAMPLED),
        **dict.fromkeys(("calibration", "deviance", "cumulative"), backtest),
        "bankroll": f"{backtest} --weight 1",
        **dict.fromkeys(("afl-margin", "afl-lineups", "afl-history"), AFL_INVENTED),
        "afl-positions": f"{AFL_INVENTED} --runs 1000",
        "afl-cumulative": "data/afl/matches.csv data/afl/odds --start 2010-07-01 --end 2010-08-01",
        "afl-win-chances": "afl_league --start 2030-06-01 --end 2030-07-01",
    }.items():
        yield kind, create_case(f"plot {kind} {options} -o out/chart.html")
    yield "images", create_variants("plot map league -o", "out/chart.svg", "out/chart.png")


def build_report_cases():
    output = "--jobs 1 -o out/report.html"
    yield "real", create_case(f"report {E0} --until 2022-05-01 {output}")
    yield "afl", create_case(f"afl report afl_league --until 2030-08-01 --draws 1000 {output}")
    yield "demo", create_case("demo --seed 3 --report out/report.html")
    yield "demo_afl", create_case("demo --sport afl --report out/report.html")


def build_output_cases():
    yield "invent", create_case("invent out --seed 2")
    yield "invent_afl", create_case("invent out --sport afl")
    extensions = ("csv", "tsv", "json", "parquet", "xlsx")
    yield "files", create_variants("ratings league -o", *(f"out/a.{name}" for name in extensions))
    yield "csv", create_case("table league --format csv")
    yield (
        "terminal",
        create_case(
            *(f"{command} league --format table" for command in ("table", "ratings", "predict"))
        ),
    )
    yield (
        "errors",
        create_case(
            *("ratings missing.csv", "ratings league --model unknown", "odds 0.5 2"),
            *("predict league --match Oakhaven Unknown", "ratings league --until 2000-01-01"),
            allow_error=True,
        ),
    )


def build_cases(data_directory: Path) -> dict[str, Case]:
    areas = {
        "read": build_read_cases(data_directory),
        "dynamic": build_dynamic_cases(),
        "static": build_static_cases(),
        "baselines": build_baseline_cases(),
        "markets": build_market_cases(),
        "betting": build_betting_cases(),
        "backtest": build_backtest_cases(),
        "competitions": build_competition_cases(),
        "afl": build_afl_cases(),
        "afl_read": build_afl_read_cases(data_directory),
        "charts": build_chart_cases(),
        "report": build_report_cases(),
        "output": build_output_cases(),
    }
    return {f"{area}/{name}": case for area, cases in areas.items() for name, case in cases}

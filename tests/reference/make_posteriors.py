"""Write posteriors.json: the long PyMC runs that Scoreline's sampler is tested against.

    pip install ".[test]" pymc
    python tests/reference/make_posteriors.py [RUN ...]

The models are implemented here from their formulas, and share no code with Scoreline's.
"""

import json
import sys
from pathlib import Path

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt

import scoreline as sl

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import CASES_DIRECTORY, WYSCOUT_ENGLAND_FILE

QUANTILE_LEVELS = (0.01, 0.05, 0.5, 0.95, 0.99)
FLAT_PRIOR_SD = 1e5**0.5
RUNS = {
    "full_season": (WYSCOUT_ENGLAND_FILE, {"has_intercept": False}),
    "invented_season": (CASES_DIRECTORY / "season_20.csv", {}),
    "three_rounds": (CASES_DIRECTORY / "three_rounds.csv", {}),
    "equal_teams": (CASES_DIRECTORY / "equal_teams.csv", {}),
    "dixon_coles": (CASES_DIRECTORY / "weighted_neutral.csv", {"family": "dixon-coles"}),
    "flat_priors": (CASES_DIRECTORY / "single_match.csv", {"has_flat_priors": True}),
}


def create_strengths(name, team_count, has_flat_priors):
    if has_flat_priors:
        return pm.ZeroSumNormal(name, sigma=FLAT_PRIOR_SD, shape=team_count)
    mean = pm.Normal(f"_{name}_mean", 0, 0.1)
    strengths = mean + pm.Exponential(f"sigma_{name}", 1) * pm.Normal(f"_{name}", shape=team_count)
    return pm.Deterministic(name, strengths - strengths.mean())


def create_dixon_coles_factor(home_goals, away_goals, home_rates, away_rates):
    min_rho = -1 / pt.maximum(home_rates, away_rates)
    max_rho = pt.minimum(1, 1 / (home_rates * away_rates))
    rho = pt.clip(pm.Normal("rho", 0, 0.2), min_rho, max_rho)
    return (
        1
        - ((home_goals == 0) & (away_goals == 0)) * home_rates * away_rates * rho
        + ((home_goals == 0) & (away_goals == 1)) * home_rates * rho
        + ((home_goals == 1) & (away_goals == 0)) * away_rates * rho
        - ((home_goals == 1) & (away_goals == 1)) * rho
    )


def build_model(table, *, has_intercept=True, has_flat_priors=False, family="poisson"):
    teams = sorted({*table["home"], *table["away"]})
    home, away = (np.searchsorted(teams, table[side].to_list()) for side in ("home", "away"))
    home_goals, away_goals = table["home_goals"].to_numpy(), table["away_goals"].to_numpy()
    away_shares = table["neutral"].to_numpy() / 2
    prior_sd = FLAT_PRIOR_SD if has_flat_priors else 1
    with pm.Model() as model:
        attack, defence = (
            create_strengths(name, len(teams), has_flat_priors) for name in ("attack", "defence")
        )
        intercept = pm.Normal("intercept", 0, prior_sd) if has_intercept else 0
        home_advantage = pm.Normal("home_advantage", 0, prior_sd)
        home_rates = pt.exp(
            intercept + home_advantage * (1 - away_shares) + attack[home] + defence[away]
        )
        away_rates = pt.exp(intercept + home_advantage * away_shares + attack[away] + defence[home])
        log_likelihoods = pm.logp(pm.Poisson.dist(home_rates), home_goals)
        log_likelihoods += pm.logp(pm.Poisson.dist(away_rates), away_goals)
        if family == "dixon-coles":
            tau = create_dixon_coles_factor(home_goals, away_goals, home_rates, away_rates)
            log_likelihoods += pt.log(tau)
        pm.Potential("_scores", (table["weight"].to_numpy() * log_likelihoods).sum())
    return model


def compute_mc_error(draws):
    return draws.std() / np.sqrt(az.ess(draws, method="mean"))


def summarize_draws(draws):
    """Return each statistic as [value, Monte Carlo error].

    A quantile's error is that of its cumulative probability.
    """
    assert az.rhat(draws) < 1.002
    statistics = {
        "mean": [draws.mean(), compute_mc_error(draws)],
        "sd": [draws.std(), compute_mc_error((draws - draws.mean()) ** 2) / (2 * draws.std())],
    }
    for level in QUANTILE_LEVELS:
        quantile = np.quantile(draws, level)
        statistics[str(level)] = [quantile, compute_mc_error((draws <= quantile) * 1.0)]
    return {name: [float(f"{value:.6g}") for value in pair] for name, pair in statistics.items()}


def sample_reference(path, options):
    model = build_model(sl.read(path).table(), **options)
    # "adapt_diag" has no jitter, which could start a chain at a rho with zero density.
    trace = pm.sample(
        50_000,
        tune=2000,
        chains=4,
        init="adapt_diag",
        target_accept=0.95,
        random_seed=1,
        model=model,
    )
    statistics = {}
    for name, variable in trace.posterior.data_vars.items():
        if name.startswith("_") or name.endswith("__"):
            continue
        if variable.ndim == 2:
            statistics[name] = summarize_draws(variable.values)
        else:
            for index in (0, 4, variable.shape[2] - 1):
                statistics[f"{name}[{index}]"] = summarize_draws(variable.values[:, :, index])
    return {"divergences": int(trace.sample_stats.diverging.sum()), "statistics": statistics}


if __name__ == "__main__":
    output_path = Path(__file__).with_name("posteriors.json")
    runs = json.loads(output_path.read_text()) if sys.argv[1:] else {}
    runs |= {name: sample_reference(*RUNS[name]) for name in sys.argv[1:] or RUNS}
    lines = (f'"{name}": {json.dumps(run)}' for name, run in runs.items())
    output_path.write_text("{\n" + ",\n".join(lines) + "\n}\n")

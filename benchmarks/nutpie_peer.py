"""nutpie's effective draws a second on the hierarchical model, from sides and goals on stdin.

nutpie has no build for Python 3.15, so this runs in an environment of its own, without Scoreline.
It reports the best of two parametrizations and two run lengths, excluding compilation.
"""

import json
import sys
import time
from statistics import median

import arviz as az
import numpy as np
import nutpie
import pymc as pm

PARAMETERS = ["attack", "defence", "home_advantage", "sigma_attack", "sigma_defence"]


def build_pymc_model(sides, goals, centred):
    """Return the published model in the centred or the non-centred parametrization."""
    (home, away), team_count = sides, int(sides.max()) + 1
    with pm.Model() as model:
        strengths = []
        for name in PARAMETERS[:2]:
            scale = pm.Exponential(f"sigma_{name}", 1)
            if centred:
                strengths.append(pm.ZeroSumNormal(name, sigma=scale, shape=team_count))
            else:
                standardized = pm.ZeroSumNormal(f"unit_{name}", shape=team_count)
                strengths.append(pm.Deterministic(name, scale * standardized))
        (attack, defence), advantage = strengths, pm.Normal("home_advantage", 0, 1)
        pm.Poisson("x", pm.math.exp(advantage + attack[home] + defence[away]), observed=goals[0])
        pm.Poisson("y", pm.math.exp(attack[away] + defence[home]), observed=goals[1])
    return model


def measure_ess_rate(compiled_model, **options):
    start = time.perf_counter()
    trace = nutpie.sample(
        compiled_model, cores=2, adaptation="low_rank", progress_bar=False, **options
    )
    seconds, ess = time.perf_counter() - start, az.ess(trace, var_names=PARAMETERS)
    return min(float(ess[name].min()) for name in PARAMETERS) / seconds


if __name__ == "__main__":
    sides, goals = np.array(json.load(sys.stdin), dtype=int)
    print(
        max(
            median(
                measure_ess_rate(compiled_model, seed=seed, **run_length) for seed in range(1, 4)
            )
            for compiled_model in (
                nutpie.compile_pymc_model(build_pymc_model(sides, goals, centred))
                for centred in (0, 1)
            )
            for run_length in ({"chains": 4, "draws": 1000}, {"chains": 2, "draws": 4000})
        )
    )

import numpy as np

from scoreline.afl.soldier.ratings import INPUT_SD
from scoreline.afl.soldier.regression import MarginRegression


def test_regression_recovers_a_tanh_term_and_a_weather_interaction():
    rng, test_errors = np.random.default_rng(0), {}
    inputs, weather = rng.normal(size=(3000, 14)), rng.normal(size=(3000, 2))
    margin = 45 * inputs[:, 0] + 8 * np.tanh(inputs[:, 2]) + weather[:, 0] * inputs[:, 1]
    for nonlinear in (True, False):
        regression = MarginRegression(nonlinear)
        regression.update(inputs[100:] * INPUT_SD, weather[100:], np.zeros((2900, 3)), margin[100:])
        functions = regression.estimate.build_margin_functions(weather[:100], np.zeros((100, 3)))
        predicted_margin = [
            function(game_inputs[:, None].copy())[0]
            for function, game_inputs in zip(functions, inputs[:100], strict=True)
        ]
        test_errors[nonlinear] = np.abs(predicted_margin - margin[:100]).mean()
    assert test_errors[True] < 0.3 < 1 < test_errors[False]

"""Grid sweeps: copies of a model at every combination of some settings, for a backtest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from itertools import product
from numbers import Real
from typing import Any

from scoreline.protocols import SupportsSweep
from scoreline.utils import names
from scoreline.utils.messages import ScorelineError, format_list
from scoreline.utils.validation import build_argument_error

MAX_COMBINATION_COUNT = 1000


def sweep[M](
    model: M, settings: Mapping[str, object] | None = None, /, **keyword_settings: object
) -> dict[str, M]:
    """Return a copy of `model` for each combination of the settings' values.

    Parameters
    ----------
    model
        A model that is a dataclass or a named tuple, as all of Scoreline's are.
    settings
        A list of values, or one value, for each setting's name. A dotted name, such as
        `tuning.margin.drift`, addresses a field of a nested setting.
    **keyword_settings
        More settings, as keywords.

    Returns
    -------
    The models by label, such as `elo k=10`, to pass to a backtest.

    Raises
    ------
    ScorelineError
        If a setting is unknown, a value is invalid, or there are not 1 to 1,000 combinations.
    """
    if not isinstance(settings, Mapping | None):
        raise build_argument_error("settings", "a mapping from names to values", settings)
    grid = {
        name: _to_value_list(values)
        for name, values in {**(settings or {}), **keyword_settings}.items()
    }
    combination_count = math.prod(map(len, grid.values()))
    if not 0 < combination_count <= MAX_COMBINATION_COUNT:
        raise ScorelineError(
            f"A sweep must have 1 to {MAX_COMBINATION_COUNT:,} combinations, "
            f"got {combination_count:,}."
        )
    model_name = get_model_name(model)
    if isinstance(model, SupportsSweep):
        model = model.prepare_sweep([*grid])
    variants = {}
    for combination in product(*grid.values()):
        variant, label = model, model_name
        for name, value in zip(grid, combination, strict=True):
            variant, label = _replace_setting(variant, name, value), f"{label} {name}={value}"
        variants[label] = variant
    return variants


def sweep_models[M](models: Sequence[M], settings: Mapping[str, object]) -> dict[str, M]:
    """Return the `sweep` of each of `models` over those of `settings` that it has.

    A setting that no model has is applied to the first, whose sweep raises the error.
    """
    models_by_setting = {
        name: [model for model in models if name.partition(".")[0] in get_default_settings(model)]
        or models[:1]
        for name in settings
    }
    variants: dict[str, M] = {}
    for model in models:
        variants |= sweep(
            model, {name: settings[name] for name in settings if model in models_by_setting[name]}
        )
    return variants


def get_model_name(model: object) -> str:
    """Return the `name` of `model`, or else that of its class."""
    return getattr(model, "name", type(model).__name__)


def get_default_settings(model: object) -> dict[str, object]:
    """Return each field of a dataclass or a named tuple with its default, or else its value."""
    if is_dataclass(model):
        return {
            field.name: getattr(model, field.name) if field.default is MISSING else field.default
            for field in fields(model)
        }
    return model._asdict() if hasattr(model, "_asdict") else {}


def _to_value_list(values: object) -> list[object]:
    return [*values] if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _replace_setting(model: Any, path: str, value: object) -> Any:
    """Return a copy of `model` with `value` at the dotted `path`."""
    name, _, nested_path = path.partition(".")
    defaults = get_default_settings(model)
    if name not in defaults:
        suggestion = (
            names.format_suggestion(name, defaults)
            or f" It has {format_list(defaults, 12) or 'none'}."
        )
        raise ScorelineError(f"{type(model).__name__} has no setting called {name!r}.{suggestion}")
    if nested_path:
        value = _replace_setting(getattr(model, name), nested_path, value)
    elif isinstance(defaults[name], Real):
        expected_type = _describe_scalar_type(defaults[name])
        if _describe_scalar_type(value) != expected_type:
            raise ScorelineError(f"The setting {name!r} must be {expected_type}, got {value!r}.")
    try:
        if hasattr(model, "_replace"):
            return model._replace(**{name: value})
        return replace(model, **{name: value})
    except TypeError, AttributeError:
        raise ScorelineError(f"The setting {name!r} cannot be {value!r}.") from None


def _describe_scalar_type(value: object) -> str | None:
    if isinstance(value, bool):
        return "true or false"
    return "a number" if isinstance(value, Real) and math.isfinite(value) else None

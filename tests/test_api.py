"""Regularity of the public API: documentation, types, and errors for the wrong sport."""

import inspect
import re
from annotationlib import Format
from typing import is_protocol

import pytest

import scoreline as sl

EXPORTS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (sl, sl.afl, sl.charts)
    for name in module.__all__
}


def collect_public_callables():
    """Return every exported function and class, and each class's public methods, by name."""
    callables = {}
    for name, definition in EXPORTS.items():
        if callable(definition):
            callables[name] = definition
        for member_name, member in inspect.getmembers(definition, inspect.isroutine):
            is_scoreline_member = (getattr(member, "__module__", None) or "").startswith(
                "scoreline"
            )
            is_public = callable(member) and not member_name.startswith("_")
            if inspect.isclass(definition) and is_scoreline_member and is_public:
                callables[f"{name}.{member_name}"] = member
    return callables


def list_parameters(definition):
    signature = inspect.signature(definition, annotation_format=Format.STRING)
    return [parameter for name, parameter in signature.parameters.items() if name != "self"]


def list_documented_parameters(definition):
    section = re.search(
        r"^Parameters\n-+\n(.*?)(?:^\w+\n-+\n|\Z)", inspect.getdoc(definition) or "", re.M | re.S
    )
    headings = re.findall(r"^(\S.*)\n +\S", section[1], re.M) if section else []
    return {name for heading in headings for name in re.findall(r"\w+", heading)}


def is_user_constructed(class_):
    """A result class, which users receive and never construct, documents no constructor."""
    is_model = hasattr(class_, "fit") and not is_protocol(class_)
    return is_model or bool(list_documented_parameters(class_))


PUBLIC_CALLABLES = {
    name: definition
    for name, definition in collect_public_callables().items()
    if not inspect.isclass(definition) or is_user_constructed(definition)
}


def test_every_export_has_a_docstring():
    assert [name for name, definition in EXPORTS.items() if not inspect.getdoc(definition)] == []


def test_every_public_parameter_is_documented():
    assert len(PUBLIC_CALLABLES) > 100
    undocumented = {
        f"{name}({parameter.name})"
        for name, definition in PUBLIC_CALLABLES.items()
        for parameter in list_parameters(definition)
        if parameter.name not in list_documented_parameters(definition)
    }
    assert sorted(undocumented) == []


def test_no_public_signature_has_any():
    signatures = {
        name: str(inspect.signature(definition, annotation_format=Format.STRING))
        for name, definition in PUBLIC_CALLABLES.items()
    }
    assert [name for name, text in signatures.items() if re.search(r"\bAny\b", text)] == []


def test_every_returned_class_is_exported():
    exported_names = {name.rpartition(".")[2] for name in EXPORTS}
    for name, definition in EXPORTS.items():
        function = getattr(definition, "fit", definition)
        if inspect.isfunction(function):
            annotation = inspect.get_annotations(function, format=Format.STRING)["return"]
            class_names = set(re.findall(r"(?<![\w.])[A-Z]\w+", annotation))
            assert class_names - {"Floats", "M", "F", "None"} <= exported_names, name


def test_afl_backtest_is_exported_from_both_modules():
    assert sl.afl.backtest is sl.afl_backtest


@pytest.fixture(scope="module")
def objects():
    """Results, a model, a fit and a forecast of each sport."""
    matches, records = sl.invented_league(), sl.afl.invented_competition(seasons=1)
    football_fit, afl_fit = sl.Dynamic().fit(matches), sl.afl.Soldier(draws=200).fit(records)
    return {
        "sl": sl,
        "matches": matches,
        "records": records,
        "football_fit": football_fit,
        "afl_fit": afl_fit,
        "afl_forecast": afl_fit.predict(),
        "start": "2030-06-01",
    }


@pytest.mark.parametrize(
    "expression",
    [
        *(f"sl.{model}().fit(records)" for model in ("Dynamic", "MLE", "Hierarchical", "Elo")),
        "sl.afl.Soldier().fit(matches)",
        "football_fit.update(records)",
        "football_fit.refit(records)",
        "football_fit.predict(records)",
        "afl_fit.update(matches)",
        "afl_fit.predict(matches)",
        "matches.merge(records)",
        "records.merge(matches)",
        "sl.backtest(records, sl.afl.Soldier(), start=start)",
        "sl.backtest(matches, sl.afl.Soldier(), start=start)",
        "sl.backtest(records, sl.Dynamic(), start=start)",
        "sl.afl.backtest(matches, sl.Dynamic(), start=start)",
        "sl.afl.backtest(records, sl.Dynamic(), start=start)",
        "sl.afl.backtest(matches, sl.afl.Soldier(), start=start)",
        "sl.simulate_season(football_fit, records)",
        "sl.simulate_season(afl_fit, matches)",
        "sl.simulate_cup(afl_fit, 'world-cup-2018', matches)",
        "sl.season_history(sl.Dynamic(), records)",
        "sl.season_history(sl.afl.Soldier(), matches)",
        "sl.simulate_tie(afl_fit, 'Karri', 'Mulga')",
        "sl.compare([afl_fit])",
        "sl.value(afl_fit)",
        "sl.in_play(afl_forecast, 1, 0, 60)",
        "sl.html_report(afl_fit, matches)",
        "sl.html_report(football_fit, records)",
        "sl.league_table(football_fit)",
        "sl.prices(football_fit)",
        "sl.read(records)",
        "sl.afl.read(matches)",
    ],
)
def test_wrong_sport_or_type_raises_scoreline_error(objects, expression):
    with pytest.raises(sl.ScorelineError):
        eval(expression, objects)

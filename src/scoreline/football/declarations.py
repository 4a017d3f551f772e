"""Parsers for the `new`, `alias` and `like` settings, which declare teams and their names."""

import math
from collections.abc import Mapping
from numbers import Real

from scoreline.utils import names
from scoreline.utils.messages import ScorelineError
from scoreline.utils.names import OneOrMany
from scoreline.utils.validation import build_argument_error, validate_strings

Like = Mapping[str, Mapping[str, float]]
"""For each team with no history, the mixture weight of each reference team."""
Aliases = Mapping[str, str] | OneOrMany
"""A mapping from alternative spellings to team names, or "SPELLING=TEAM" strings."""

ALIAS_EXAMPLE = "Spurs=Tottenham"
MIXTURE_EXAMPLE = "Spal=Livorno:0.3,Cesena:0.7"


def parse_new_teams(new: OneOrMany) -> tuple[str, ...]:
    """Return the normalized team names in `new`."""
    return tuple(_parse_team_name("new", team) for team in validate_strings("new", new))


def parse_aliases(alias: Aliases) -> dict[str, str]:
    """Return {"Spurs": "Tottenham"}, from such a mapping or from "Spurs=Tottenham"."""
    if not isinstance(alias, Mapping):
        return names.build_alias_map(
            _split_assignment("alias", text, ALIAS_EXAMPLE)
            for text in validate_strings("alias", alias)
        )
    if not all(isinstance(name, str) for name in (*alias, *alias.values())):
        raise build_argument_error("alias", "a mapping from spellings to team names", alias)
    return names.build_alias_map(alias.items())


def parse_mixtures(like: Like | OneOrMany) -> dict[str, dict[str, float]]:
    """Return each team's reference weights, from a mapping or strings like `MIXTURE_EXAMPLE`."""
    if not isinstance(like, Mapping):
        like = dict(map(_parse_mixture, validate_strings("like", like)))
    for team, weights in like.items():
        if not _is_weight_mapping(weights):
            raise build_argument_error("like", "a mapping from teams to {reference: weight}", like)
        is_in_range = all(0 <= weight < math.inf for weight in weights.values())
        if not (is_in_range and sum(weights.values()) > 0):
            raise ScorelineError(
                f"`like` weights for {team!r} must be zero or more and not all zero, "
                f"got {dict(weights)}."
            )
    return {_parse_team_name("like", team): dict(weights) for team, weights in like.items()}


def _is_weight_mapping(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        isinstance(team, str) and isinstance(weight, Real) for team, weight in value.items()
    )


def _parse_mixture(text: str) -> tuple[str, dict[str, float]]:
    team, references = _split_assignment("like", text, MIXTURE_EXAMPLE)
    entries = [entry.rsplit(":", 1) for entry in references.split(",")]
    try:
        if all(len(entry) == 1 for entry in entries):
            return team, {_parse_team_name("like", name): 1.0 for (name,) in entries}
        return team, {_parse_team_name("like", name): float(weight) for name, weight in entries}
    except ValueError:
        raise _build_syntax_error("like", text, MIXTURE_EXAMPLE) from None


def _split_assignment(parameter: str, text: str, example: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not (key.strip() and value.strip()):
        raise _build_syntax_error(parameter, text, example)
    return key, value


def _build_syntax_error(parameter: str, text: str, example: str) -> ScorelineError:
    return ScorelineError(f'Cannot parse {text!r}. Write it as `{parameter}="{example}"`.')


def _parse_team_name(parameter: str, name: object) -> str:
    if not (isinstance(name, str) and names.get_name_key(name)):
        raise ScorelineError(
            f"A team name in `{parameter}` must be a string and cannot be empty, got {name!r}."
        )
    return names.normalize_name(name)

"""Argument checks that several charts and the report share."""

from collections.abc import Sequence

from scoreline.competitions.sport import SportFit
from scoreline.utils.messages import ScorelineError
from scoreline.utils.names import OneOrMany, format_suggestion, get_name_key
from scoreline.utils.validation import validate_integer, validate_strings

MIN_WIDTH, MAX_WIDTH = 320, 2400  # pixels


def validate_width(width: int) -> int:
    """Return `width`, if it is a valid chart width in pixels."""
    return validate_integer("width", width, MIN_WIDTH, MAX_WIDTH)


def resolve_team_names(teams: OneOrMany, known_teams: Sequence[str]) -> list[str]:
    """Return the distinct `teams`, spelled as in `known_teams`."""
    team_by_key = {get_name_key(team): team for team in known_teams}
    requested_teams = validate_strings("teams", teams)
    for team in requested_teams:
        if get_name_key(team) not in team_by_key:
            suggestion = format_suggestion(team, known_teams)
            raise ScorelineError(f"`teams` names an unknown team, {team!r}.{suggestion}")
    return list(dict.fromkeys(team_by_key[get_name_key(team)] for team in requested_teams))


def get_sport_name(fit: object) -> str:
    """Return the name of the sport that `fit` supplies."""
    if not isinstance(fit, SportFit):
        raise ScorelineError(f"`fit` must be a football or AFL fit, got {type(fit).__name__}.")
    return fit.sport.name

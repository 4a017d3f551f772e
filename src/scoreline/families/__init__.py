"""Count distributions for a score. A new family is one module here, listed in `FAMILIES`."""

from scoreline.families.bivariate import Bivariate
from scoreline.families.conway_maxwell import ConwayMaxwell
from scoreline.families.dixon_coles import DixonColes
from scoreline.families.family import Family
from scoreline.families.negative_binomial import NegativeBinomial
from scoreline.families.poisson import Poisson
from scoreline.families.weibull_copula import WeibullCopula
from scoreline.families.zero_inflated import ZeroInflated
from scoreline.utils.validation import validate_choice

__all__ = ["FAMILIES", "Family", "get_family"]

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        Poisson(),
        DixonColes(),
        Bivariate(),
        NegativeBinomial(),
        ZeroInflated(),
        WeibullCopula(),
        ConwayMaxwell(),
    )
}


def get_family(name: str) -> Family:
    """Return the family called `name`, or raise ScorelineError for the parameter `family`."""
    return FAMILIES[validate_choice("family", name, FAMILIES)]

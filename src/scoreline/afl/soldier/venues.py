"""The venue features of a game: hosting, travel, and each club's familiarity with the venue."""

import numpy as np

from scoreline.afl.soldier.entities import UNKNOWN_VENUE_INDEX
from scoreline.afl.soldier.games import Games
from scoreline.utils.arrays import Floats, Ints

VENUE_FEATURE_COUNT = 3
MEAN_LIFETIME_DAYS = 1100  # of the exponential decay of the counts
EARTH_RADIUS_KM = 6371
TRAVEL_SCALE_KM = 300  # the cost of travel is log(1 + distance / this)


class VenueHistory:
    """Exponentially decayed counts (club, venue) of the games that each club played and hosted."""

    def __init__(self, club_count: int, coordinates: Floats) -> None:
        self.played_counts, self.hosted_counts = np.zeros((2, club_count, len(coordinates)))
        self.last_day = np.array(0)
        self._travel_costs = np.log1p(_compute_distances(coordinates) / TRAVEL_SCALE_KM)

    @property
    def home_venues(self) -> Ints:
        """The venue at which each club has recently hosted most often."""
        return self.hosted_counts.argmax(axis=1)

    def compute_features(self, games: Games) -> Floats:
        """Return the home side's advantage (game, hosting or travel or familiarity).

        At an unknown venue, travel and familiarity are zero.
        """
        venue = games.venue[:, None]
        travel = self._travel_costs[self.home_venues[games.clubs], venue] @ [-1, 1]
        familiarity = np.log1p(self.played_counts[games.clubs, venue]) @ [1, -1]
        return np.column_stack([np.ones(len(venue)), np.nan_to_num(travel), familiarity])

    def update(self, games: Games) -> None:
        """Decay the counts to the day of `games`, and add those games."""
        decay = np.exp(min(self.last_day - games.day[0], 0) / MEAN_LIFETIME_DAYS)
        self.last_day = np.array(games.day[0])
        self.played_counts *= decay
        self.hosted_counts *= decay
        has_venue = games.venue != UNKNOWN_VENUE_INDEX
        self.played_counts[games.clubs, games.venue[:, None]] += has_venue[:, None]
        self.hosted_counts[games.clubs[:, 0], games.venue] += has_venue


def _compute_distances(coordinates: Floats) -> Floats:
    """Return the great-circle distances (venue, venue) in km."""
    latitude, longitude = np.radians(coordinates.T)
    unit_vectors = np.array(
        [
            np.cos(latitude) * np.cos(longitude),
            np.cos(latitude) * np.sin(longitude),
            np.sin(latitude),
        ]
    )
    return EARTH_RADIUS_KM * np.arccos((unit_vectors.T @ unit_vectors).clip(-1, 1))

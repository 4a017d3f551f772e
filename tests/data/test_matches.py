"""`Matches.merge`."""

import pytest

import scoreline as sl


def test_merge_with_club_aliases_adds_no_team(short_name_results, long_name_results):
    matches = sl.read(short_name_results.head(40)).merge(sl.read(long_name_results.tail(30)))
    assert (len(matches), len(matches.teams)) == (56, 8)


def test_changed_score_raises_after_earlier_update(results_factory):
    first_matches, update, correction = (
        sl.read(results_factory(match))
        for match in ((1, "A", "B", 1, 0), (9, "B", "A", 0, 0), (9, "B", "A", 1, 1))
    )
    with pytest.raises(sl.ScorelineError, match=r"different scores .*\(update\).*\(update 2\)"):
        first_matches.merge(update).merge(correction)


def test_merge_rejects_afl_records(short_name_results):
    records = sl.afl.invented_competition(seasons=1, rounds_left=21)
    with pytest.raises(sl.ScorelineError, match=r"`other` must be football .*, got Records"):
        sl.read(short_name_results).merge(records)

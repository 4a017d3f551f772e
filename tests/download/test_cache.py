"""Caching, revalidation, and the protection of local files."""

import json
import time
from datetime import date, datetime

import pytest

import scoreline as sl
from scoreline.download import sync

from mock_publisher import (
    SEASON_FILE,
    SEASON_URL_PATH,
    build_responder,
    build_season_csv,
    capture_fetch_error,
    fetch_season,
)

METADATA_FILE = SEASON_FILE.with_name(".2122.csv.fetched")
# A file and its metadata, as version 0.2.0 wrote them.
RELEASED_CONTENT = b"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nE0,14/08/2021,Alder,Birch,2,1\n"
RELEASED_METADATA = r"""{
 "publisher": "football-data.co.uk",
 "address": "https://www.football-data.co.uk/mmz4281/2122/E0.csv",
 "conditions": {
  "If-None-Match": "\"a1\""
 },
 "checked": 1767225600.5,
 "digest": "1718a5478b158cf4dd7683d0646208780387450ff9546f9dbc0cd62ce54f5c26",
 "matches": 1,
 "fixtures": 0,
 "last_date": "2021-08-14"
}"""


def test_released_metadata_is_read_and_rewritten_unchanged(server, monkeypatch):
    metadata = RELEASED_METADATA.replace("https://www.football-data.co.uk", server.url)
    SEASON_FILE.parent.mkdir(parents=True)
    SEASON_FILE.write_bytes(RELEASED_CONTENT)
    METADATA_FILE.write_text(metadata)
    monkeypatch.setattr(sync, "time", lambda: json.loads(metadata)["checked"])
    table = sl.fetch("E0", seasons=2021)
    assert table.drop("file").row(0) == ("cached", 1, 0, date(2021, 8, 14), None)
    server.queued_responders = [build_responder(304)]
    assert fetch_season() == "unchanged"
    assert [headers["If-None-Match"] for _, headers in server.requests] == ['"a1"']
    assert METADATA_FILE.read_text() == metadata


@pytest.mark.parametrize("content", ["{", "[]", RELEASED_METADATA.replace("1767225600.5", "null")])
def test_corrupt_metadata_is_repaired(content):
    fetch_season()
    METADATA_FILE.write_text(content)
    assert [fetch_season(refresh=False) for _ in range(2)] == ["unchanged", "cached"]


def test_finished_season_is_cached_for_30_days(server, monkeypatch):
    assert [fetch_season(refresh=False) for _ in range(2)] == ["new", "cached"]
    assert len(server.requests) == 1
    monkeypatch.setattr(sync, "time", lambda: time.time() + 31 * 86400)
    assert [fetch_season(refresh=False) for _ in range(2)] == ["unchanged", "cached"]
    SEASON_FILE.unlink()
    assert fetch_season(refresh=False) == "new"


def test_current_season_uses_conditional_requests(server, monkeypatch):
    monkeypatch.setattr(sync, "time", datetime(2022, 2, 1).timestamp)
    timestamp = "Tue, 01 Feb 2022 09:00:00 GMT"
    body = build_season_csv(match_count=20)
    server.queued_responders = [
        build_responder(200, body, ETag='W/"a"', Last_Modified=timestamp),
        build_responder(304),
    ]
    statuses = [fetch_season(refresh=False) for _ in range(4)]
    assert statuses == ["new", "unchanged", "updated", "unchanged"]
    conditional_headers = [
        (headers["If-None-Match"], headers["If-Modified-Since"]) for _, headers in server.requests
    ]
    assert conditional_headers[:2] == [(None, None), ('W/"a"', timestamp)]
    assert SEASON_FILE.read_bytes() == build_season_csv()


def test_changed_base_url_invalidates_cache(server):
    fetch_season()
    server.files["/mirror" + SEASON_URL_PATH] = build_season_csv(match_count=25)
    assert fetch_season(refresh=False, base_url=f"{server.url}/mirror/") == "updated"
    assert server.requests[-1][1]["If-None-Match"] is None


@pytest.mark.parametrize("has_metadata", [True, False])
def test_edited_file_is_replaced_only_with_force_and_backup(server, has_metadata):
    SEASON_FILE.parent.mkdir(parents=True)
    if has_metadata:
        fetch_season()
    edited_content = build_season_csv().replace(b"Alder", b"Alder Town")
    SEASON_FILE.write_bytes(edited_content)
    if has_metadata:
        assert fetch_season() == "edited"
    server.files[SEASON_URL_PATH] = build_season_csv(match_count=25)
    assert "`force=True`" in capture_fetch_error()
    assert SEASON_FILE.read_bytes() == edited_content
    assert fetch_season(force=True) == "updated"
    assert [path.read_bytes() for path in SEASON_FILE.parent.glob(".*.bak")] == [edited_content]
    assert len(sl.read("football")) == 25

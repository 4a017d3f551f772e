"""A loopback HTTP server that imitates a publisher and injects faults, for the tests of `fetch`.

A responder is a function that writes one response to a request handler.
"""

import hashlib
import json
import time
from contextlib import suppress
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import scoreline as sl

SEASON_URL_PATH = "/mmz4281/2122/E0.csv"
SEASON_FILE = Path("football/E0/2122.csv")
AFL_URL_PATH = "/?q=games;year=2019"
ERROR_PAGE = (
    b"<!DOCTYPE html>\n<html><head><title>Sorry</title></head><body>Try later</body></html>\n"
)
TEAMS = ("Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel")
CONTACT = "me@example.com"


class MockPublisher(ThreadingHTTPServer):
    """Uses each of `queued_responders` once, then serves `files` by URL path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {SEASON_URL_PATH: build_season_csv()}
        self.queued_responders = []
        self.requests = []


class RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        queue = self.server.queued_responders
        responder = queue.pop(0) if queue else self.build_file_responder()
        with suppress(OSError):
            responder(self)

    def build_file_responder(self):
        if (body := self.server.files.get(self.path)) is None:
            return build_responder(404, ERROR_PAGE)
        etag = f'"{hashlib.sha1(body).hexdigest()}"'
        if self.headers["If-None-Match"] == etag:
            return build_responder(304)
        return build_responder(200, body, ETag=etag)

    def log_message(self, *_):
        pass


def build_responder(status=200, body=b"", *, content_length=True, **headers):
    """Return a responder. `content_length` is True for the body's length, or None to omit it."""

    def send_response(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        if content_length is not None:
            byte_count = len(body) if content_length is True else content_length
            handler.send_header("Content-Length", byte_count)
        handler.end_headers()
        handler.wfile.write(body)

    return send_response


def close_connection(handler):
    handler.connection.close()


def wait_for_disconnect(handler):
    handler.rfile.read(1)


def send_body_slowly(handler):
    build_responder(content_length=10**6)(handler)
    while True:
        handler.wfile.write(b"x")
        time.sleep(0.01)


def build_season_csv(division="E0", year=2021, match_count=24):
    teams = TEAMS[:4] if division == "E0" else TEAMS[4:]
    pairs = [(home, away) for home in teams for away in teams if home != away]
    lines = ["Div,Date,HomeTeam,AwayTeam,FTHG,FTAG"]
    for index in range(match_count):
        match_date = date(year, 8, 14) + timedelta(weeks=index)
        home, away = pairs[index % len(pairs)]
        lines.append(f"{division},{match_date:%d/%m/%Y},{home},{away},{index % 4},{index % 3}")
    return "".join(line + "\r\n" for line in lines).encode()


def build_squiggle_json(year=2019, percent_complete=100):
    game = {"hteam": "Carlton", "ateam": "Richmond", "hscore": 64, "ascore": 97, "round": 1}
    game |= {"date": f"{year}-03-21 19:20:00", "complete": percent_complete, "venue": "M.C.G."}
    undecided_final = game | {"hteam": None, "ateam": None, "hscore": 0, "ascore": 0, "complete": 0}
    return json.dumps({"games": [game, undecided_final]}).encode()


def fetch_season(**options):
    """Fetch E0's 2021/22 season and return its status."""
    return sl.fetch("E0", **{"seasons": 2021, "refresh": True} | options)["status"].item()


def capture_fetch_error(*names, **options):
    """Return the error message from fetching `names`, or by default from `fetch_season`."""
    with pytest.raises(sl.ScorelineError) as error:
        sl.fetch(*names, **options) if names else fetch_season(**options)
    return str(error.value)

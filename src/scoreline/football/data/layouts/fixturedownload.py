"""fixturedownload.com's CSV, workbook and JSON, which use the common headings."""

from scoreline.readers.layout import Layout

LAYOUT = Layout(
    "fixturedownload",
    signatures=("RoundNumber Location HomeTeam",),
    day_first=True,
    file_is_season=True,
)

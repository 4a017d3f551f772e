"""Display formats, which the terminal shares with the charts."""

import subprocess
import sys

from scoreline.charts.formatting import format_percent


def test_format_percent_never_rounds_to_0_or_100():
    texts = [format_percent(probability, 0) for probability in (0, 0.004, 0.5, 0.996, 1)]
    assert texts == ["0%", "<1%", "50%", ">99%", "100%"]


def test_modules_that_the_terminal_uses_do_not_import_altair():
    script = (
        "import sys, scoreline.charts.formatting, scoreline.charts.score_table,"
        " scoreline.charts.theme; sys.exit('altair' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

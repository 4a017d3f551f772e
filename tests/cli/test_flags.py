"""Library messages name Python parameters, and the command line shows them as flags."""

import ast
import re

import pytest

import scoreline as sl
from scoreline.cli.app import app
from scoreline.cli.flags import replace_parameters_with_flags

from support import PROJECT_ROOT, read_case


@pytest.mark.parametrize(
    ("command", "message", "expected"),
    [
        ("season", "`deductions` and `mc_error`", "--deduct and --mc-error"),
        ("season", 'Give `alias="A=B"` or `model="mle"`.', 'Give --alias "A=B" or --model mle.'),
        (
            "season",
            "`intercept=False`, `fixed=True`, `runs=5`",
            "--no-intercept, --fixed, --runs 5",
        ),
        ("price", "`markets`", "--market"),
        ("value", "`markets`", "--on"),
        ("odds", "`runs` has no flag here", "`runs` has no flag here"),
    ],
)
def test_parameters_become_flags_of_the_running_command(command, message, expected):
    assert replace_parameters_with_flags(message, app[command]) == expected


def test_one_error_names_the_parameter_in_python_and_the_flag_in_a_command(cli):
    with pytest.raises(sl.ScorelineError, match="`seed` must be an integer of 0 or more, got -1"):
        sl.Dynamic(seed=-1).fit(read_case("base"))
    assert "--seed must be an integer of 0 or more, got -1" in cli.read_error(
        "ratings base.csv --seed -1"
    )


def test_no_library_string_names_a_flag():
    package_directory = PROJECT_ROOT / "src" / "scoreline"
    strings_with_flags = [
        (path.name, node.value)
        for path in package_directory.rglob("*.py")
        if not path.is_relative_to(package_directory / "cli")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if re.search(r"(^|[\s`])--[a-z]+[a-z-]*(?![a-z:-])", node.value)
    ]
    assert strings_with_flags == []

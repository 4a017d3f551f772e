import json
import shlex
import shutil

import pytest

from scoreline.cli import main

from support import CASES_DIRECTORY


class CliRunner:
    """Runs commands in this process. `stderr` holds that of the last command."""

    def __init__(self, capsys):
        self._capsys = capsys
        self.stderr = ""

    def run_command(self, command_line, *, expect_failure=False):
        """Assert the exit status, and return stdout, which is parsed if it is JSON."""
        exit_code = 0
        try:
            main(shlex.split(command_line))
        except SystemExit as system_exit:
            exit_code = system_exit.code
        stdout, self.stderr = self._capsys.readouterr()
        assert bool(exit_code) == expect_failure, self.stderr
        return json.loads(stdout) if "--format json" in command_line and not exit_code else stdout

    def read_error(self, command_line):
        """Run a command that must fail, and return stderr."""
        self.run_command(command_line, expect_failure=True)
        return self.stderr


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """A runner whose working directory is a temporary copy of the small case files."""
    shutil.copytree(
        CASES_DIRECTORY, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("teams_*")
    )
    monkeypatch.chdir(tmp_path)
    return CliRunner(capsys)

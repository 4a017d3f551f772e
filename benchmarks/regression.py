"""Record Scoreline's outputs and compare two recordings, to verify a refactor.

    python benchmarks/regression.py record DIRECTORY [--only REGEX]
    python benchmarks/regression.py compare EXPECTED_DIRECTORY ACTUAL_DIRECTORY [--messages]
    python benchmarks/regression.py list [--only REGEX]

Cases use only the CLI and the public API, so PYTHONPATH can select the version to record.
SCORELINE_DATA is the directory of real data. Recordings derive from it: do not commit them.
Sampled results are reproducible only with the same platform and library versions.
"""

import argparse
import contextlib
import io
import json
import math
import os
import re
import shlex
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Mapping
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import polars as pl

import scoreline.cli

from regression_cases import INPUT_FILES, build_cases

ROOT = Path(__file__).resolve().parents[1]
DATA_DIRECTORY = Path(os.environ.get("SCORELINE_DATA", ROOT.parent / "shared" / "data")).resolve()
TOLERANCE = 1e-9
MAX_REPORTED_DIFFERENCES = 5
COMMANDS_WITHOUT_FORMAT = {"fit", "invent", "plot", "report"}
NUMBER_PATTERN = re.compile(r"[-+\u2212]?\d+(?:[.,]\d+)*%?")
CHART_SPEC_PREFIX = re.compile(r"""vegaEmbed\(["']#[\w-]+["'],\s*(?=\{)""")


class ReportParser(HTMLParser):
    """Collects the numbers in a page's text and `data-*` attributes, in document order."""

    def __init__(self):
        super().__init__()
        self.numbers = []
        self.in_code = False

    def handle_starttag(self, tag, attrs):
        self.in_code = tag in {"script", "style"} and ("type", "application/json") not in attrs
        for name, value in attrs:
            if name.startswith("data-") and value:
                self.numbers += NUMBER_PATTERN.findall(value)

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        if not self.in_code:
            self.numbers += NUMBER_PATTERN.findall(data)


def get_sort_key(row):
    """Order rows by their non-float fields, which rounding errors cannot change."""
    return repr([value for _, value in sorted(row.items()) if not isinstance(value, float)])


def extract_chart_data(node, datasets):
    """Yield each dataset of a Vega-Lite spec. Dataset names are hashes, so they are omitted."""
    if isinstance(node, list):
        for child in node:
            yield from extract_chart_data(child, datasets)
    elif isinstance(node, dict):
        for key, child in sorted(node.items()):
            if key == "data" and isinstance(child, dict):
                rows = datasets.get(child.get("name"), child.get("values", []))
                yield sorted(rows, key=get_sort_key)  # Row order can differ between runs.
            elif key != "datasets":
                yield from extract_chart_data(child, datasets)


def parse_html(text):
    """Return a chart's datasets or a report's numbers."""
    if prefixes := list(CHART_SPEC_PREFIX.finditer(text)):
        spec, _ = json.JSONDecoder().raw_decode(text, prefixes[-1].end())
        values = list(extract_chart_data(spec, spec.get("datasets", {})))
    else:
        parser = ReportParser()
        parser.feed(text)
        values = parser.numbers
    if not values:
        raise ValueError("The HTML file contains neither chart data nor numbers.")
    return values


def read_output_file(path):
    match path.suffix:
        case ".json":
            return json.loads(path.read_text(encoding="utf-8"))
        case ".csv" | ".tsv":
            separator = "\t" if path.suffix == ".tsv" else ","
            return pl.read_csv(path, separator=separator, infer_schema_length=None)
        case ".parquet":
            return pl.read_parquet(path)
        case ".html":
            return parse_html(path.read_text(encoding="utf-8"))
        case _:
            return {"is_empty": path.stat().st_size == 0}


def serialize_value(value):
    """The `default` hook of `json.dumps`."""
    match value:
        case pl.DataFrame():
            return {"columns": value.columns, "values": value.to_dict(as_series=False)}
        case np.ndarray() | np.generic():
            return value.tolist()
        case date():
            return value.isoformat()
        case Mapping():
            return dict(value)
    raise TypeError(f"Cannot serialize a value of type {type(value).__name__}.")


def run_command(command):
    """Run one CLI command in-process. Return its exit status and output."""
    arguments = shlex.split(command)
    subcommand = arguments[1] if arguments[0] == "afl" else arguments[0]
    has_table = subcommand not in COMMANDS_WITHOUT_FORMAT
    uses_json = has_table and not {"--format", "-o"} & set(arguments)
    if uses_json:
        arguments += ["--format", "json"]
    exit_status = 0
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        try:
            scoreline.cli.main(arguments)
        except SystemExit as error:
            exit_status = error.code or 0
    output = stdout.getvalue()
    if not has_table:  # This output is prose, so it is stored with the messages.
        sys.stderr.write(output)
        output = None
    elif uses_json and output:
        output = json.loads(output)
    return {"exit_status": exit_status, "stdout": output}


def run_case(case):
    """Return a case's `result`, its `messages` and, if it failed, its `failure`."""
    result, failure = {}, None
    output_directory = Path("out")
    output_directory.mkdir(exist_ok=True)
    with contextlib.redirect_stderr(io.StringIO()) as stderr:
        try:
            result["commands"] = [run_command(command) for command in case.commands]
            statuses = [command["exit_status"] for command in result["commands"]]
            if any(statuses) and not case.allow_error:
                failure = f"Exit statuses {statuses}: {stderr.getvalue()[-300:]}"
            if case.function:
                result["value"] = case.function()
            result["files"] = {
                path.name: read_output_file(path) for path in sorted(output_directory.iterdir())
            }
        except Exception:
            failure = traceback.format_exc(limit=-2)
    for path in output_directory.iterdir():
        path.unlink()
    return {"result": result, "failure": failure, "messages": stderr.getvalue().splitlines()}


def register_package_metadata(directory):
    """Reports include the package version, which a source tree on PYTHONPATH does not have."""
    metadata_directory = directory / "scoreline-0.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text("Name: scoreline\nVersion: 0\n", encoding="utf-8")
    sys.path.insert(0, str(directory))  # First, so that recordings never depend on the version.


@contextlib.contextmanager
def enter_workspace():
    """Change to a temporary directory of inputs, so that recorded paths are relative."""
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        register_package_metadata(Path(directory))
        Path("data").symlink_to(DATA_DIRECTORY)
        Path("cases").symlink_to(DATA_DIRECTORY.parent / "cases")
        Path("test_cases").symlink_to(ROOT / "tests" / "cases")
        for name, text in INPUT_FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        with contextlib.redirect_stderr(io.StringIO()):
            run_command("invent league")
            run_command("invent afl_league --sport afl")
        yield


def select_cases(pattern):
    if not DATA_DIRECTORY.is_dir():
        sys.exit(f"{DATA_DIRECTORY} is not a directory. Set SCORELINE_DATA.")
    cases = build_cases(DATA_DIRECTORY)
    selected = {name: case for name, case in cases.items() if re.search(pattern, name)}
    if not selected:
        sys.exit(f"No case name matches --only {pattern!r}.")
    return selected


def record_cases(directory, pattern):
    """Write one JSON file per case. Return the number of failed cases."""
    cases, directory = select_cases(pattern), directory.resolve()
    case_counts, seconds, failure_count = Counter(), Counter(), 0
    os.environ["COLUMNS"] = "120"
    print(f"Recording {Path(scoreline.__file__).parent}")
    with enter_workspace():
        for name, case in cases.items():
            start = time.perf_counter()
            recording = run_case(case)
            recording["seconds"] = time.perf_counter() - start
            path = directory / f"{name}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(recording, default=serialize_value), encoding="utf-8")
            area = name.partition("/")[0]
            case_counts[area] += 1
            seconds[area] += time.perf_counter() - start
            if recording["failure"]:
                failure_count += 1
                print(f"FAILED {name}: {recording['failure']}", flush=True)
    for area, case_count in case_counts.items():
        print(f"{area:<14}{case_count:>4} cases {seconds[area]:>6.1f} s")
    print(f"{len(cases)} cases in {seconds.total():.0f} s, {failure_count} failed")
    return failure_count


def find_differences(expected, actual, location):
    """Yield a description of each difference between two JSON values."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        if missing := expected.keys() - actual.keys():
            yield f"{location}: missing keys {sorted(missing)}"
        if added := actual.keys() - expected.keys():
            yield f"{location}: unexpected keys {sorted(added)}"
        for key in expected:
            if key in actual:
                yield from find_differences(expected[key], actual[key], f"{location}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield f"{location}: expected {len(expected)} items, got {len(actual)}"
        for index, pair in enumerate(zip(expected, actual, strict=False)):
            yield from find_differences(*pair, f"{location}[{index}]")
    elif not is_equal_scalar(expected, actual):
        yield f"{location}: expected {expected!r:.200}, got {actual!r:.200}"


def is_equal_scalar(expected, actual):
    if type(expected) in (int, float) and type(actual) in (int, float):
        both_nan = math.isnan(expected) and math.isnan(actual)
        return both_nan or math.isclose(expected, actual, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return type(expected) is type(actual) and expected == actual


def compare_case(expected_path, actual_path, include_messages):
    if not expected_path.is_file():
        return [f"{expected_path} does not exist"]
    expected, actual = (json.loads(path.read_bytes()) for path in (expected_path, actual_path))
    if failure := actual["failure"] or expected["failure"]:
        return [f"{'actual' if actual['failure'] else 'expected'} case failed: {failure}"]
    keys = ("result", "messages") if include_messages else ("result",)
    return [line for key in keys for line in find_differences(expected[key], actual[key], key)]


def compare_recordings(expected_directory, actual_directory, include_messages):
    """Compare the cases in `actual_directory`. Return the number that differ or failed."""
    paths = sorted(actual_directory.rglob("*.json"))
    if not paths:
        sys.exit(f"{actual_directory} contains no recorded cases.")
    mismatch_count = 0
    for path in paths:
        relative_path = path.relative_to(actual_directory)
        if differences := compare_case(expected_directory / relative_path, path, include_messages):
            mismatch_count += 1
            print(f"{relative_path.with_suffix('')}: {len(differences)} difference(s)")
            for difference in differences[:MAX_REPORTED_DIFFERENCES]:
                print(f"    {difference}")
    print(f"{len(paths)} cases compared, {mismatch_count} differ or failed")
    return mismatch_count


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    subparsers = parser.add_subparsers(dest="command", required=True)
    record_parser = subparsers.add_parser("record", help="run cases and write their outputs")
    record_parser.add_argument("directory", type=Path)
    list_parser = subparsers.add_parser("list", help="print case names")
    for subparser in (record_parser, list_parser):
        subparser.add_argument("--only", default="", metavar="REGEX", help="filter case names")
    compare_parser = subparsers.add_parser("compare", help="compare two recordings")
    compare_parser.add_argument("expected_directory", type=Path)
    compare_parser.add_argument("actual_directory", type=Path)
    compare_parser.add_argument("--messages", action="store_true", help="also compare stderr")
    options = parser.parse_args()

    if options.command == "list":
        print(*select_cases(options.only), sep="\n")
    elif options.command == "record":
        sys.exit(bool(record_cases(options.directory, options.only)))
    else:
        directories = options.expected_directory, options.actual_directory
        sys.exit(bool(compare_recordings(*directories, options.messages)))


if __name__ == "__main__":
    main()

"""Excel workbooks, in the .xlsx and .xls formats."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce

import fastexcel

from scoreline.readers import limits
from scoreline.readers.formats.content import CHUNK_BYTES
from scoreline.readers.formats.table import Table, load_sheets
from scoreline.readers.headers import HeaderSearch
from scoreline.utils.messages import ScorelineError

CORRUPTION_ERRORS = (
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
)
# The column letters and row number of a non-empty cell in a worksheet's XML.
CELL_REFERENCE_REGEX = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def load_workbook(data: bytes, source_name: str, search: HeaderSearch) -> Iterator[Table]:
    """Yield a table for each sheet of the workbook `data` that `search` selects."""

    def load_sheet(sheet_name: str) -> Table:
        sheet = workbook.load_sheet(sheet_name, header_row=None, skip_rows=0, dtypes="string")
        reported_name = sheet_name if len(workbook.sheet_names) > 1 else None
        return Table.from_grid(sheet.to_polars(), search, source_name, reported_name)

    try:
        if data.startswith(b"PK"):
            _validate_archive_size(zipfile.ZipFile(io.BytesIO(data)), source_name)
        workbook = fastexcel.read_excel(data)
        yield from load_sheets(workbook.sheet_names, load_sheet, search, source_name)
    except BaseException as error:
        is_rust_panic = type(error).__name__ == "PanicException"  # the class is not importable
        if not (isinstance(error, CORRUPTION_ERRORS) or is_rust_panic):
            raise
        raise ScorelineError(
            f"{source_name} is not a workbook that can be opened. It may be corrupt, "
            "password-protected, or a ZIP archive that must be extracted first."
        ) from None


def _validate_archive_size(archive: zipfile.ZipFile, source_name: str) -> None:
    """Check each sheet's extent: it is loaded densely, so one distant cell can take gigabytes."""
    entries = archive.infolist()
    byte_count = sum(entry.file_size for entry in entries)
    limits.validate_size(f"{source_name}, decompressed,", byte_count / 1e6, "MB")
    for entry in (entry for entry in entries if "worksheets/" in entry.filename):
        row_count = column_count = 0
        with archive.open(entry) as file:
            while chunk := file.read(CHUNK_BYTES):
                if references := CELL_REFERENCE_REGEX.findall(chunk):
                    column_letters = {letters for letters, _ in references}
                    row_count = max(row_count, int(references[-1][1]))
                    column_count = max(column_count, *map(_parse_column_letters, column_letters))
                    limits.validate_shape(source_name, row_count, column_count)


def _parse_column_letters(letters: bytes) -> int:
    """Return the one-based column number: A is 1, and AA is 27."""
    return reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, letters, 0)

"""The supported date notations, and their division into three fields.

This is not delegated to dateutil or dateparser. They parse one value at a time, guess the field
order of each without reporting the ambiguity, and do not read spreadsheet serial numbers.
"""

import polars as pl

from scoreline.utils.arrays import Ints

# The prefixes of each month's name in English, Spanish, Portuguese, German, French and Italian.
MONTH_PREFIXES = (
    *("jan ene gen", "feb fev", "mar mrz mae", "apr abr avr", "may mai mag", "jun juin giu"),
    *("jul juil lug", "aug ago aou", "sep set", "oct out okt ott", "nov", "dec dic dez"),
)
MONTH_BY_PREFIX = {
    prefix: month for month, prefixes in enumerate(MONTH_PREFIXES, 1) for prefix in prefixes.split()
}

NUMERIC_DATE_PATTERN = "^[0-9]{1,4}[/-][0-9]{1,2}[/-][0-9]{1,4}$"
FIELD_PATTERN = "([0-9]{1,4}|[a-z]{3,10})(?:st|nd|rd|th|er|o)?"
SEPARATOR_PATTERN = "(?:[^a-z0-9:]+(?:del? |of )?)"
TIME_PATTERN = (
    "(?:t|[ ,@-]+(?:at |um |a |as |alle |a las )?)[0-9]{1,2}(?:[:h.][0-9][0-9]| ?[ap]m|h).*"
)
WEEKDAY_PATTERN = "[a-z-]+[ ,.]+(?:den |le )?"
FREE_TEXT_DATE_PATTERN = (
    f"^'?(?:{WEEKDAY_PATTERN})??"
    f"{FIELD_PATTERN}{SEPARATOR_PATTERN}{FIELD_PATTERN}{SEPARATOR_PATTERN}([0-9]{{1,4}})"
    f"[.z]?(?:{TIME_PATTERN}| [(]?[a-z]+[)]?)?$"
)
# Notations without separators, such as 20230813 and 13aug2023. Each has three groups.
COMPACT_DATE_PATTERNS = (
    r"^((?:18|19|20)[0-9]{2})([01][0-9])([0-3][0-9])(?:\.0|[t ]?[0-9:]{4,8}z?)?$",
    "^([0-9]{1,2})([a-z]{3})([0-9]{2,4})$",
)
MAX_TEXT_LENGTH = 80
SPREADSHEET_EPOCH_DAYS = -25569  # relative to the Unix epoch
SECONDS_PER_DAY = 86_400


def split_fields(texts: pl.Series) -> tuple[pl.Series, pl.DataFrame]:
    """Return `texts`, reordered, and the three fields of each, which are null if it is no date.

    Purely numeric dates come first, because they take a faster path.
    """
    is_numeric = texts.str.contains(NUMERIC_DATE_PATTERN)
    numeric_texts, free_texts = texts.filter(is_numeric), texts.filter(~is_numeric)
    field_structs = [numeric_texts.str.extract_groups("([0-9]+).([0-9]+).([0-9]+)")]
    if len(free_texts):
        fields = _extract_free_text_fields(pl.col(texts.name))
        field_structs.append(free_texts.to_frame().select(fields).to_series())
    return pl.concat([numeric_texts, free_texts]), pl.concat(field_structs).struct.unnest()


def parse_field(field: pl.Series) -> Ints:
    """Return `field` as integers: 1 to 12 for a month's name, and -1 where it is unreadable."""
    values = field.cast(pl.Int64, strict=False)
    if values.null_count() > field.null_count():
        months = field.str.extract("^(jui.|...)").replace_strict(MONTH_BY_PREFIX, default=None)
        values = values.fill_null(months)
    return values.fill_null(-1).to_numpy()


def _extract_free_text_fields(text: pl.Expr) -> pl.Expr:
    text = text.str.head(MAX_TEXT_LENGTH).str.normalize("NFKD").str.to_lowercase()
    text = text.str.replace_all("[\u0300-\u036f]", "")
    for pattern in COMPACT_DATE_PATTERNS:
        text = text.str.replace(pattern, "$1-$2-$3")
    return pl.coalesce(_format_timestamp(text), text).str.extract_groups(FREE_TEXT_DATE_PATTERN)


def _format_timestamp(text: pl.Expr) -> pl.Expr:
    """Return the ISO date of a spreadsheet serial number, or of Unix seconds or milliseconds."""
    value = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    digit_count = value.abs().log10().floor() + 1
    epoch_day = pl.coalesce(
        pl.when((digit_count == 5) & (value > 0)).then(value + SPREADSHEET_EPOCH_DAYS),
        pl.when(digit_count.is_between(9, 10)).then(value / SECONDS_PER_DAY),
        pl.when(digit_count.is_between(12, 13)).then(value / (1000 * SECONDS_PER_DAY)),
    )
    return epoch_day.floor().cast(pl.Int32, strict=False).cast(pl.Date).cast(pl.String)

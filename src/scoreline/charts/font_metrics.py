"""Arial's advance widths, which make an SVG's layout independent of the viewer's fonts.

vl-convert lays out a chart with its bundled Liberation Sans, which has Arial's metrics. A viewer
that has neither font substitutes another, such as DejaVu Sans, which is about 14% wider. Its labels
would overlap and extend outside the SVG, unless each has a `textLength`.
"""

import html
import re
import unicodedata

# Characters by advance width, in thousandths of an em.
REGULAR_WIDTH_GROUPS = {
    191: "'",
    222: "ijlł\u2019",
    260: "|",
    278: " !,./:;I[\\]ft\u0131",
    333: "()-`r{}",
    355: '"',
    389: "*",
    469: "^",
    500: "Jcksvxyz",
    556: "#$0123456789?L_abdeghnopquŁđðþ\u2013",
    584: "+<=>~\u2212",
    611: "FTZøß",
    667: "&ABEKPSVXYÞ",
    722: "CDHNRUwĐ",
    778: "GOQØ",
    833: "Mm",
    889: "%æ",
    944: "W",
    1000: "…→Æ",
    1015: "@",
}
BOLD_WIDTH_GROUPS = {
    238: "'",
    278: " ,./I\\ijlł\u2019\u0131",
    280: "|",
    333: "!()-:;[]`ft",
    389: "*r{}",
    474: '"',
    500: "z",
    556: "#$0123456789J_aceksvxy\u2013",
    584: "+<=>^~\u2212",
    611: "?FLTZbdghnopquøŁđßðþ",
    667: "EPSVXYÞ",
    722: "&ABCDHKNRUĐ",
    778: "GOQwØ",
    833: "M",
    889: "%mæ",
    944: "W",
    975: "@",
    1000: "…→Æ",
}
REGULAR_WIDTHS, BOLD_WIDTHS = (
    {character: width for width, characters in groups.items() for character in characters}
    for groups in (REGULAR_WIDTH_GROUPS, BOLD_WIDTH_GROUPS)
)

# Vega escapes `<` and `>` in text, so these patterns cannot match inside a label.
TEXT_ELEMENT_PATTERN = re.compile(
    r'<text [^>]*font-size="([\d.]+)px"([^>]*)(?<!/)>.*?</text>', re.S
)
TEXT_LINE_PATTERN = re.compile(r"(<(?:text|tspan)\b[^>]*)>([^<]+)")


def measure_text_width(text: str, font_size: float, *, is_bold: bool = False) -> float | None:
    """Return the unkerned width of `text` in Arial, or None if a character is not tabulated."""
    widths = BOLD_WIDTHS if is_bold else REGULAR_WIDTHS
    decomposed = unicodedata.normalize("NFD", " ".join(text.split()))
    characters = [character for character in decomposed if not unicodedata.combining(character)]
    if not widths.keys() >= set(characters):
        return None
    return font_size * sum(widths[character] for character in characters) / 1000


def add_text_lengths(svg: str) -> str:
    """Return Vega's `svg` with each line of text scaled to its width in Arial.

    A line with a character outside the Latin script keeps its natural width.
    """
    return TEXT_ELEMENT_PATTERN.sub(_add_element_lengths, svg)


def _add_element_lengths(element: re.Match[str]) -> str:
    font_size, is_bold = float(element[1]), 'font-weight="bold"' in element[2]

    def add_line_length(line: re.Match[str]) -> str:
        start_tag, text = line.groups()
        if not (width := measure_text_width(html.unescape(text), font_size, is_bold=is_bold)):
            return line[0]
        return f'{start_tag} textLength="{width:.1f}" lengthAdjust="spacingAndGlyphs">{text}'

    return TEXT_LINE_PATTERN.sub(add_line_length, element[0])

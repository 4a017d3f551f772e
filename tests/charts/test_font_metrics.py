"""The text lengths that make an SVG's layout independent of the viewer's fonts."""

from xml.etree import ElementTree

import pytest
import vl_convert

import scoreline as sl
from scoreline.charts import theme
from scoreline.charts.font_metrics import REGULAR_WIDTHS, add_text_lengths, measure_text_width

from support import approx


def measure_with_vega(texts, font_size, font_weight):
    """Return the widths with which vl-convert lays out `texts`."""
    text_encoding = {
        "text": {"field": "text"},
        "font": {"value": theme.FONT_FAMILY},
        "fontSize": {"value": font_size},
        "fontWeight": {"value": font_weight},
    }
    box_encoding = {"width": {"field": "bounds.x2"}}
    spec = {
        "data": [{"name": "texts", "values": [{"text": text} for text in texts]}],
        "marks": [
            {
                "type": "text",
                "name": "labels",
                "from": {"data": "texts"},
                "encode": {"enter": text_encoding},
            },
            {"type": "rect", "from": {"data": "labels"}, "encode": {"enter": box_encoding}},
        ],
    }
    _, boxes = vl_convert.vega_to_scenegraph(spec)["scenegraph"]["items"][0]["items"]
    return [box["width"] for box in boxes["items"]]


@pytest.mark.parametrize("font_weight", ["normal", "bold"])
def test_tabulated_widths_equal_those_of_the_layout_engine(font_weight):
    texts = [f"|{character}|" for character in [*REGULAR_WIDTHS, *"éÖşñ"]]
    widths = [measure_text_width(text, 100, is_bold=font_weight == "bold") for text in texts]
    assert widths == approx(measure_with_vega(texts, 100, font_weight), 0.3)


def test_every_line_of_svg_text_has_a_length():
    forecast = sl.Forecast.from_rates(2.0, 0.5)
    elements = ElementTree.fromstring(sl.charts.scores(forecast, width=320).svg()).iter()
    lines = [element for element in elements if element.text]
    assert {element.tag.rpartition("}")[2] for element in lines} == {"text", "tspan"}
    assert all(float(element.get("textLength")) > 0 for element in lines)


def test_text_in_another_script_keeps_its_natural_width():
    svg = '<text x="0" font-size="12px">東京</text>'
    assert add_text_lengths(svg) == svg

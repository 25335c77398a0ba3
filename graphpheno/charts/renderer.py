"""Vega-Lite to SVG, in a process of its own. It takes a second to start and holds the interpreter while it draws."""

from concurrent.futures import Future
from functools import cache
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor
lazy import vl_convert

IDLE_SECONDS = 60


def render(spec: dict[str, Any]) -> Future[str]:
    return _helper().submit(vl_convert.vegalite_to_svg, spec, allowed_base_urls=[])


def warm_up() -> None:
    render({"mark": "text", "encoding": {"text": {"value": "fonts"}}})


@cache
def _helper() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS)

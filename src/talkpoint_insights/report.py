"""The report: one HTML file that needs nothing else. The app shares its templates and charts."""

import base64
import hashlib
from collections.abc import Mapping
from datetime import date
from importlib.resources import files
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from talkpoint_core.presets import PRESETS
from talkpoint_insights import figures
from talkpoint_insights.formatting import FILTERS


def environment(*more: BaseLoader) -> Environment:
    """The shared templates and filters. Every value is escaped, and a missing one is an error."""
    templates = Environment(
        loader=ChoiceLoader([*more, PackageLoader("talkpoint_insights")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= FILTERS
    templates.globals |= {"figures": figures, "presets": PRESETS}
    return templates


def style_sheet() -> str:
    return (files("talkpoint_insights") / "templates" / "base.css").read_text("utf-8")


def render_report(findings: Mapping[str, Any]) -> str:
    """Its policy lets the browser apply this one style sheet, and load or run nothing."""
    style = style_sheet()
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    template = _templates.get_template("report.html")
    return template.render(findings, style=style, digest=digest, today=date.today().isoformat())


_templates = environment()

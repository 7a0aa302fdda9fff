"""Self-contained HTML pages, from the templates that extend `templates/base.html`."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from comity.display import visible

_TEMPLATES = Environment(
    loader=PackageLoader("comity"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["thousands"] = "{:,}".format


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped unless it is `Markup`, as the charts are."""
    return visible(_TEMPLATES.get_template(template).render(values))

"""Fills in the templates of the pages, with every value escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(f"{template}.html.jinja").render(values).strip())

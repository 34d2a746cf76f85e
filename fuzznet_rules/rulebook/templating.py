"""Fills in the templates of the pages, with every value escaped and control characters spelled out."""

from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fuzznet_rules.language.characters import spelled_out

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render(template: str, **values: object) -> Markup:
    return Markup(spelled_out(_TEMPLATES.get_template(f"{template}.html.jinja").render(values)).strip())


def asset(name: str) -> str:
    folder = files("fuzznet_rules.web") if name.endswith(".js") else files(__package__).joinpath("assets")
    return folder.joinpath(name).read_text(encoding="utf-8")


def in_script(json: str) -> Markup:
    """JSON for a script element, where `<` and `&` are all that HTML or Markdown could mistake for their own."""
    return Markup(json.replace("&", "\\u0026").replace("<", "\\u003c"))

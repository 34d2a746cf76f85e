"""Fills in the templates of the server's own pages."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fuzznet_rules.language.characters import spelled_out
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.rendering import rows

_MOST_MISTAKES = 20
_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("fuzznet_rules.rulebook")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["counted"] = counted


def render(template: str, **values: object) -> Markup:
    return Markup(spelled_out(_TEMPLATES.get_template(f"{template}.html.jinja").render(values)).strip())


def diagnostics_html(found: tuple[Diagnostic, ...]) -> Markup:
    """The diagnostics as a terminal shows them, each with its line."""
    shown = [[*rows(one)] for one in found[:_MOST_MISTAKES]]
    return render("diagnostics", shown=shown, more=len(found) - len(shown)) if found else Markup()

"""Jinja rendering of HTML templates."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_template(package: str, template_name: str, **context: object) -> str:
    """Render a file in `package`'s templates directory. Every value in `context` is escaped."""
    return _create_environment(package).get_template(template_name).render(context)


@cache
def _create_environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment

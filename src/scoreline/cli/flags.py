"""Rewrite the Python parameters that a library message names as the running command's flags."""

import re
from collections.abc import Mapping

from cyclopts import App

PARAMETER_REFERENCE = re.compile(r"`([a-z_]+)(?:=([^`]*))?`")


def replace_parameters_with_flags(message: str, command: App) -> str:
    """Replace each `name` or `name=value` in `message` with the flag that sets it in `command`.

    A reference to a parameter for which `command` has no flag is left as it is.
    """
    if not (command.default_command and PARAMETER_REFERENCE.search(message)):
        return message
    flags = _map_parameters_to_flags(command)
    return PARAMETER_REFERENCE.sub(lambda reference: _format_flag(reference, flags), message)


def _map_parameters_to_flags(command: App) -> dict[str, str]:
    """A command's parameters are named as the library's, and also known by their flags' names."""
    arguments = [
        argument for argument in command.assemble_argument_collection() if not argument.children
    ]
    by_flag_name = {
        argument.name.removeprefix("--").replace("-", "_"): argument.name for argument in arguments
    }
    return by_flag_name | {argument.field_info.name: argument.name for argument in arguments}


def _format_flag(reference: re.Match[str], flags: Mapping[str, str]) -> str:
    name, value = reference.groups()
    if value == "False":
        return flags.get(f"no_{name}", reference[0])
    if name not in flags:
        return reference[0]
    if value in (None, "True"):
        return flags[name]
    if re.fullmatch(r"""(["'])[a-z0-9-]+\1""", value):  # a keyword needs no shell quotes
        value = value[1:-1]
    return f"{flags[name]} {value}"

"""``speechecoc plugins``: list, describe and check plugins."""

import contextlib
import json
import sys
import textwrap
from typing import Annotated, Any

import typer

from .options import PluginFiles


def plugins(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            help="Plugins, kinds or owners to show with their options.", metavar="[NAME]..."
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Try them on toy data, and say what to change.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    plugin: PluginFiles = None,
) -> None:
    """List the plugins, show their options, or check them.

    With --plugin and no NAME, --check tries only the plugins of those files.
    """
    from ..host.registry import registry
    from ..testing.catalogue import select, survey

    files = [file.resolve().name for file in plugin or []]
    words = names or (files if check else [])
    found = []
    # What a plugin prints must not end up in the JSON.
    with contextlib.redirect_stdout(sys.stderr):
        entries = select(words)
    for entry in entries:
        with contextlib.redirect_stdout(sys.stderr):
            found.append(survey(entry, check))
        if check and not as_json:
            _print_verdict(found[-1])
    broken = registry().broken
    failed = sum(bool(facts.get("error") or facts.get("problems")) for facts in found)
    if as_json:
        typer.echo(json.dumps({"plugins": found, "broken": broken}, indent=2, ensure_ascii=False))
    elif check:
        typer.echo(f"{len(found) - failed} of {len(found)} passed.")
    else:
        _print_list(found, files, detailed=bool(names))
    for owner, cause in broken.items():
        typer.echo(f"{owner} failed to load: {cause}", err=True)
    if check and (failed or (broken and not words)):
        raise typer.Exit(1)


def _title(facts: dict[str, Any]) -> str:
    return f"{facts['kind']} {facts['name']} ({facts['owner']} {facts['version']})"


def _print_indented(text: str, depth: int) -> None:
    indent = " " * depth
    if text:
        typer.echo(textwrap.fill(text, 100, initial_indent=indent, subsequent_indent=indent))


def _print_list(found: list[dict[str, Any]], files: list[str], detailed: bool) -> None:
    """The plugins of ``files`` come last and in detail, since they are what the user is after."""
    brief = [] if detailed else [facts for facts in found if facts["owner"] not in files]
    for facts in brief:
        _print_brief(facts)
    if brief:
        typer.echo("\nFor the types and help of options: speechecoc plugins NAME\n")
    for facts in found:
        if facts not in brief:
            _print_details(facts)


def _print_abilities(facts: dict[str, Any]) -> None:
    if "error" in facts:
        typer.echo(f"{_title(facts)}: BROKEN\n    {facts['error']}")
        return
    abilities = ""
    if facts["exports"]:
        abilities = ": exports, streams" if facts["streams"] else ": exports, does not stream"
    elif facts["export_problem"]:
        abilities = ": does not export"
    typer.echo(_title(facts) + abilities)
    _print_indented(facts["summary"], 4)


def _default(option: dict[str, Any]) -> str:
    if option["default"] is None:
        return " (required)" if option["required"] else ""
    return "=" + json.dumps(option["default"], ensure_ascii=False, separators=(",", ":"))


def _print_brief(facts: dict[str, Any]) -> None:
    _print_abilities(facts)
    _print_indented(
        ", ".join(each["name"] + _default(each) for each in facts.get("options", [])), 4
    )


def _print_details(facts: dict[str, Any]) -> None:
    _print_abilities(facts)
    _print_indented(facts.get("export_problem") or "", 4)
    for option in facts.get("options", []):
        typer.echo(f"    {option['name']}{_default(option)}    {option['type']}")
        _print_indented(option["help"], 8)
    typer.echo()


def _print_verdict(facts: dict[str, Any]) -> None:
    messages = [f"[{each['rule']}] {each['message']}" for each in facts.get("problems", [])]
    if "error" in facts:
        messages.append(facts["error"])
    typer.echo(f"{'FAILED' if messages else 'ok    '}  {_title(facts)}")
    for message in messages:
        typer.echo(f"    {message}")

"""``speechecoc plugins``: list, describe and check plugins."""

import contextlib
import json
import sys
import textwrap
from typing import Annotated, Any

import typer

from .options import PluginFiles
from .printing import print_table

ANSWERS = {True: "yes", False: "no", None: "-"}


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

    With --plugin and no NAME, it shows or checks the plugins of those files.
    """
    from ..host.registry import registry
    from ..testing.catalogue import select, survey

    words = names or [file.resolve().name for file in plugin or []]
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
    elif words:
        for facts in found:
            _print_details(facts)
    else:
        _print_list(found)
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


def _print_list(found: list[dict[str, Any]]) -> None:
    rows = [
        [facts["kind"], facts["name"], facts["owner"]]
        + [ANSWERS[facts.get(ability)] for ability in ("exports", "streams")]
        + [f"BROKEN: {facts['error']}" if "error" in facts else facts["summary"]]
        for facts in found
    ]
    print_table("", [["kind", "name", "owner", "exports", "streams", "summary"], *rows])
    typer.echo("For the options of a plugin, kind or owner: speechecoc plugins NAME")


def _print_details(facts: dict[str, Any]) -> None:
    typer.echo(_title(facts))
    if "error" in facts:
        typer.echo(f"  BROKEN: {facts['error']}\n")
        return
    _print_indented(facts["summary"], 2)
    if facts["exports"] is not None:
        typer.echo(f"  Exports: {ANSWERS[facts['exports']]}. Streams: {ANSWERS[facts['streams']]}.")
        _print_indented(facts["export_problem"], 4)
    for option in facts["options"]:
        default = f" = {json.dumps(option['default'], ensure_ascii=False)}"
        if option["default"] is None:
            default = " (required)" if option["required"] else " (optional)"
        typer.echo(f"  {option['name']}{default}    {option['type']}")
        _print_indented(option["help"], 6)
    typer.echo()


def _print_verdict(facts: dict[str, Any]) -> None:
    messages = [f"[{each['rule']}] {each['message']}" for each in facts.get("problems", [])]
    if "error" in facts:
        messages.append(facts["error"])
    typer.echo(f"{'FAILED' if messages else 'ok    '}  {_title(facts)}")
    for message in messages:
        typer.echo(f"    {message}")

"""Recipes by name or from a file, with the user's settings on top."""

import itertools
import math
import tomllib
from collections.abc import Mapping
from importlib import resources
from importlib.resources.abc import Traversable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from ..base.errors import InputError, did_you_mean
from ..base.limits import MAX_SEARCH_CANDIDATES
from ..host import defaults

if TYPE_CHECKING:
    from .schema import BaseRecipe, Recipe

Variant: TypeAlias = "tuple[dict[str, Any], Recipe]"
"""A candidate of a search: its settings, and the recipe with them."""
SEARCHABLE = ("features", "transforms", "learner", "code", "decoder")


def shipped() -> dict[str, Traversable]:
    files = resources.files("speechecoc_recipes").iterdir()
    found = {file.name.removesuffix(".toml"): file for file in files if file.name.endswith(".toml")}
    return dict(sorted(found.items()))


def recipe_file(source: str | PathLike[str]) -> Traversable:
    recipes = shipped()
    if isinstance(source, str) and source in recipes:
        return recipes[source]
    if not Path(source).is_file():
        hint = did_you_mean(str(source), recipes)
        raise InputError(f"{source} is neither a file nor a shipped recipe. {hint}")
    return Path(source)


def read_toml(file: Traversable) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file}: not TOML in UTF-8: {error}") from None


def load_recipe(
    source: str | PathLike[str], settings: Mapping[str, Any] | None = None
) -> tuple["BaseRecipe", list[Variant]]:
    """The recipe, and the candidates of its search with their settings. All are validated."""
    from .schema import Recipe

    file = recipe_file(source)
    tables: dict[str, Any] = {"task": "segments"} | defaults.RECIPE | read_toml(file)
    corpus = tables.get("corpus")
    if isinstance(corpus, dict) and isinstance(corpus.get("path"), str):
        corpus["path"] = str(Path(str(file)).parent / corpus["path"])
    try:
        for key, value in (settings or {}).items():
            tables = _with_setting(tables, key, value)
        tables["search"] = _flattened(tables.get("search", {}))
        recipe = _validated(tables)
        return recipe, _variants(recipe, tables) if isinstance(recipe, Recipe) else []
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _variants(recipe: "Recipe", tables: dict[str, Any]) -> list[Variant]:
    grid = tables["search"]
    if (size := math.prod(map(len, grid.values()))) > MAX_SEARCH_CANDIDATES:
        raise InputError(f"search: {size} combinations; the limit is {MAX_SEARCH_CANDIDATES}")
    for key in grid:
        stage = key.split(".")[0]
        if stage not in SEARCHABLE:
            raise InputError(f"search: cannot vary '{key}', only {', '.join(SEARCHABLE)}")
        if stage in ("code", "decoder") and len(getattr(recipe, stage)) > 1:
            raise InputError(f"search: '{key}' is both searched and listed for comparison")
    variants = []
    for values in itertools.product(*grid.values()):
        chosen, changed = dict(zip(grid, values, strict=True)), tables
        for key, value in chosen.items():
            changed = _with_setting(changed, key, value)
        variants.append((chosen, cast("Recipe", _validated(changed)) if chosen else recipe))
    return variants


def _validated(tables: dict[str, Any]) -> "BaseRecipe":
    from pydantic import ValidationError

    from ..host.plugin import explain
    from .schema import SCHEMAS

    task = str(tables["task"])
    if task not in SCHEMAS:
        raise InputError(f"task: there is no '{task}'. {did_you_mean(task, SCHEMAS)}")
    schema = SCHEMAS[task]
    unset: dict[str, Any] = {**defaults.RECIPE, "search": {}}
    own = {k: v for k, v in tables.items() if k in schema.model_fields or v != unset.get(k)}
    for key in own.keys() - schema.model_fields:
        if users := [name for name, other in SCHEMAS.items() if key in other.model_fields]:
            raise InputError(f"a {task} recipe takes no '{key}'; it is for {' and '.join(users)}")
    try:
        return schema.model_validate(own)
    except ValidationError as error:
        raise InputError(explain(error, schema)) from None


def _with_setting(tables: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy with one dotted key set. What is set outright is no longer searched."""
    grid = _flattened(tables.get("search", {}))
    if key.startswith("search."):
        return tables | {"search": grid | {key.removeprefix("search."): value}}
    replaced = key.removesuffix(".name") + "."
    grid = {name: values for name, values in grid.items() if not f"{name}.".startswith(replaced)}
    return _assigned(tables | {"search": grid}, key.split("."), value)


def _assigned(table: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    if isinstance(table, str):
        table = {"name": table}
    if hasattr(table, "set_params"):
        raise InputError(f"set '{path[0]}' on the {type(table).__name__} object itself")
    if not isinstance(table, dict):
        raise InputError(f"'{path[0]}' cannot be set inside {table!r}, which is not a table")
    if path == ["name"] and table.get("name", value) != value:
        return {"name": value}  # The old plugin's options mean nothing to the new one.
    return table | {path[0]: _assigned(table.get(path[0], {}), path[1:], value)}


def _flattened(grid: Any, prefix: str = "") -> dict[str, Any]:
    """``learner.C = [...]`` means the same with and without quotes around the key."""
    if not isinstance(grid, dict):
        return {prefix.removesuffix("."): grid}
    return {
        k: v for key, inner in grid.items() for k, v in _flattened(inner, f"{prefix}{key}.").items()
    }

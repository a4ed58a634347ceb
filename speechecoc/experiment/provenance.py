"""Which code and which pretrained models a result came from."""

from ..host.description import plugins_in
from ..host.protocols import Extractor
from ..host.registry import PROJECT, registry
from ..recipe.schema import BaseRecipe


def plugins_used(recipe: BaseRecipe) -> list[dict[str, object]]:
    """An object that is registered nowhere is named by its class and module."""
    used: list[dict[str, object]] = []
    for plugin in plugins_in(recipe):
        cls = type(plugin)
        if entry := registry().entry_of(plugin):
            name, owner, version = entry.name, entry.owner.name, entry.owner.version
        elif not cls.__module__.startswith(f"{PROJECT}."):
            name, owner, version = cls.__qualname__, cls.__module__, ""
        else:
            continue
        facts: dict[str, object] = {
            "kind": plugin.kind,
            "name": name,
            "owner": owner,
            "version": version,
        }
        if isinstance(plugin, Extractor) and (provenance := plugin.provenance()):
            facts["uses"] = provenance
        if facts not in used:
            used.append(facts)
    return used

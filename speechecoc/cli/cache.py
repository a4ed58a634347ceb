"""``speechecoc cache``."""

from typing import Annotated

import typer


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Remove all cached features.")] = False,
    limit: Annotated[
        float | None, typer.Option(min=0, metavar="GB", help="Its size from now on; 0 is off.")
    ] = None,
) -> None:
    """Show, limit or clear the cache of extracted features."""
    from ..base.places import cache_folder
    from ..base.scratch import sweep
    from ..features import cache as store

    sweep(cache_folder())
    if limit is not None:
        store.set_limit(limit)
    store.trim(0 if clear else store.limit_gb())
    sizes = [size for _, size, _ in store.entries()]
    typer.echo(
        f"{cache_folder()}: {len(sizes):,} entries, "
        f"{sum(sizes) / 1e9:.3f} GB of at most {store.limit_gb():g} GB"
    )

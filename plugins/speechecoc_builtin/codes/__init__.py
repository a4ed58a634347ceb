"""The built-in codes."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "all_pairs": "classic:AllPairs",
    "one_vs_all": "classic:OneVsAll",
}


@se.hookimpl
def register_codes(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

"""The built-in poolings."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "parts": "linear:Parts",
    "dct": "linear:Trajectory",
    "at": "linear:At",
}


@se.hookimpl
def register_poolings(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

"""The built-in decoders."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "hamming": "margin:Hamming",
    "hinge": "margin:Hinge",
}


@se.hookimpl
def register_decoders(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

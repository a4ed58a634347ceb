"""The built-in studies."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "klautau": "klautau.study:Klautau",
    "utschick_nossek": "utschick_nossek:UtschickNossek",
}


@se.hookimpl
def register_studies(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

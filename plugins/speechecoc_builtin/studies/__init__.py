"""The built-in studies."""

import speechecoc as se


@se.hookimpl
def register_studies(register: se.Register) -> None:
    register("klautau", f"{__name__}.klautau.study:Klautau")
    register("utschick_nossek", f"{__name__}.utschick_nossek:UtschickNossek")

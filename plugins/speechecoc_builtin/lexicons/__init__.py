"""The built-in lexicons."""

import speechecoc as se


@se.hookimpl
def register_lexicons(register: se.Register) -> None:
    register("dictionary", f"{__name__}.dictionary:Dictionary")
    register("cmudict", f"{__name__}.dictionary:CmuDict")
    register("espeak", f"{__name__}.espeak:Espeak")
    register("letters", f"{__name__}.written:Letters")
    register("phones", f"{__name__}.written:Phones")

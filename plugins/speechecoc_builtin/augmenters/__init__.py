"""The built-in augmenters."""

import speechecoc as se


@se.hookimpl
def register_augmenters(register: se.Register) -> None:
    register("speed", f"{__name__}.speed:Speed")

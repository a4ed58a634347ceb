"""The built-in poolings."""

import speechecoc as se


@se.hookimpl
def register_poolings(register: se.Register) -> None:
    register("parts", f"{__name__}.linear:Parts")
    register("dct", f"{__name__}.linear:Trajectory")
    register("at", f"{__name__}.linear:At")
    register("max", f"{__name__}.peak:Peak")

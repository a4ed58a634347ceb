"""The built-in augmenters."""

import speechecoc as se


@se.hookimpl
def register_augmenters(register: se.Register) -> None:
    register("speed", f"{__name__}.speed:Speed")
    register("noise", f"{__name__}.noise:Noise")
    register("babble", f"{__name__}.babble:Babble")
    register("room", f"{__name__}.room:Room")
    register("microphone", f"{__name__}.channel:Microphone")
    register("band", f"{__name__}.channel:Band")
    register("clipping", f"{__name__}.channel:Clipping")
    register("silence", f"{__name__}.silence:Silence")
    register("chain", f"{__name__}.chain:Chain")

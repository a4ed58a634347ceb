"""The built-in writers."""

import speechecoc as se


@se.hookimpl
def register_writers(register: se.Register) -> None:
    register("csv", f"{__name__}.table:Csv")
    register("textgrid", f"{__name__}.textgrid:TextGrid")
    register("ctm", f"{__name__}.kaldi:Ctm")
    register("ark", f"{__name__}.kaldi:Archive")

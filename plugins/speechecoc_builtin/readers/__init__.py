"""The built-in readers."""

import speechecoc as se


@se.hookimpl
def register_readers(register: se.Register) -> None:
    # First, so that recognising an audio file loads no other reader.
    register("audio", f"{__name__}.unlabelled:Audio")
    register("audacity", f"{__name__}.audacity:Audacity")
    register("ctm", f"{__name__}.ctm:Ctm")
    register("hillenbrand", f"{__name__}.hillenbrand:Hillenbrand")
    register("htk", f"{__name__}.htk:Htk")
    register("kaldi", f"{__name__}.kaldi:Kaldi")
    register("manifest", f"{__name__}.manifest:Manifest")
    register("mlf", f"{__name__}.htk:MasterLabels")
    register("names", f"{__name__}.names:Names")
    register("synthetic", f"{__name__}.synthetic:Synthetic")
    register("table", f"{__name__}.table:TableReader")
    register("textgrid", f"{__name__}.textgrid:TextGrids")
    register("timit", f"{__name__}.timit:Timit")
    register("xlabel", f"{__name__}.xlabel:Xlabel")

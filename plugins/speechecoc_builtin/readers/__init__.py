"""The built-in readers."""

import speechecoc as se


@se.hookimpl
def register_readers(register: se.Register) -> None:
    # Last resorts give way to those below them, so the order runs from general to particular.
    # Audio is also first so that recognising an audio file loads no other reader.
    register("audio", f"{__name__}.unlabelled:Audio")
    register("transcripts", f"{__name__}.transcripts:Transcripts")
    register("table", f"{__name__}.table:TableReader")
    register("manifest", f"{__name__}.manifest:Manifest")
    register("names", f"{__name__}.names:Names")
    register("audiofolder", f"{__name__}.audiofolder:AudioFolder")
    register("commonvoice", f"{__name__}.common_voice:CommonVoice")
    register("lhotse", f"{__name__}.lhotse:Lhotse")
    register("elan", f"{__name__}.elan:Elan")
    register("mfa", f"{__name__}.mfa:Mfa")
    register("audacity", f"{__name__}.audacity:Audacity")
    register("ctm", f"{__name__}.ctm:Ctm")
    register("hillenbrand", f"{__name__}.hillenbrand:Hillenbrand")
    register("htk", f"{__name__}.htk:Htk")
    register("kaldi", f"{__name__}.kaldi:Kaldi")
    register("mlf", f"{__name__}.htk:MasterLabels")
    register("synthetic", f"{__name__}.synthetic:Synthetic")
    register("textgrid", f"{__name__}.textgrid:TextGrids")
    register("timit", f"{__name__}.timit:Timit")
    register("xlabel", f"{__name__}.xlabel:Xlabel")

"""The built-in readers."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    # First, so that recognising an audio file loads no other reader.
    "audio": "unlabelled:Audio",
    "audacity": "audacity:Audacity",
    "ctm": "ctm:Ctm",
    "hillenbrand": "hillenbrand:Hillenbrand",
    "htk": "htk:Htk",
    "kaldi": "kaldi:Kaldi",
    "manifest": "manifest:Manifest",
    "mlf": "htk:MasterLabels",
    "names": "names:Names",
    "synthetic": "synthetic:Synthetic",
    "table": "table:TableReader",
    "textgrid": "textgrid:TextGrids",
    "timit": "timit:Timit",
    "xlabel": "xlabel:Xlabel",
}


@se.hookimpl
def register_readers(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

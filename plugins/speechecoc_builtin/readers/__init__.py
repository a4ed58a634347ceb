"""The built-in readers."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "audio": "unlabelled:Audio",
    "manifest": "manifest:Manifest",
    "names": "names:Names",
    "synthetic": "synthetic:Synthetic",
    "table": "table:TableReader",
    "textgrid": "textgrid:TextGrids",
}


@se.hookimpl
def register_readers(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

"""The built-in extractors."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "mfcc": "mel:Mfcc",
    "log_mel": "mel:LogMel",
    "formants": "formants:Formants",
    "pitch": "pitch:Pitch",
    "intensity": "prosody:Intensity",
    "duration": "prosody:Duration",
}


@se.hookimpl
def register_extractors(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

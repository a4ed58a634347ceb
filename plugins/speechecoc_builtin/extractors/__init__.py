"""The built-in extractors."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "mfcc": "mel:Mfcc",
    "log_mel": "mel:LogMel",
    "word_mfcc": "word:WordMfcc",
    "warped_mfcc": "warped:WarpedMfcc",
    "formants": "formants:Formants",
    "formant_candidates": "formants:FormantCandidates",
    "pitch": "pitch:Pitch",
    "intensity": "prosody:Intensity",
    "duration": "prosody:Duration",
}


@se.hookimpl
def register_extractors(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

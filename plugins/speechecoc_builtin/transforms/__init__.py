"""The built-in transforms."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "cmvn": "cmvn:Cmvn",
    "deltas": "deltas:Deltas",
    "standardize": "scaling:Standardize",
    "speaker_normalize": "speaker:SpeakerNormalize",
    "discriminant": "discriminant:Discriminant",
    "templates": "templates:Templates",
    "min_max": "tabular:MinMax",
    "impute": "tabular:Impute",
    "one_hot": "tabular:OneHot",
}


@se.hookimpl
def register_transforms(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")

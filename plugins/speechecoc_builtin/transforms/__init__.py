"""The built-in transforms."""

import speechecoc as se


@se.hookimpl
def register_transforms(register: se.Register) -> None:
    register("gain_control", f"{__name__}.gain_control:GainControl")
    register("cmvn", f"{__name__}.cmvn:Cmvn")
    register("deltas", f"{__name__}.deltas:Deltas")
    register("standardize", f"{__name__}.scaling:Standardize")
    register("speaker_normalize", f"{__name__}.speaker:SpeakerNormalize")
    register("discriminant", f"{__name__}.discriminant:Discriminant")
    register("principal_components", f"{__name__}.components:PrincipalComponents")
    register("split", f"{__name__}.split:Split")
    register("templates", f"{__name__}.templates:Templates")
    register("min_max", f"{__name__}.tabular:MinMax")
    register("impute", f"{__name__}.tabular:Impute")
    register("one_hot", f"{__name__}.tabular:OneHot")

"""The built-in extractors."""

import speechecoc as se


@se.hookimpl
def register_extractors(register: se.Register) -> None:
    register("mfcc", f"{__name__}.mel:Mfcc")
    register("log_mel", f"{__name__}.mel:LogMel")
    register("word_mfcc", f"{__name__}.word:WordMfcc")
    register("warped_mfcc", f"{__name__}.warped:WarpedMfcc")
    register("formants", f"{__name__}.formants:Formants")
    register("formant_candidates", f"{__name__}.formants:FormantCandidates")
    register("resonances", f"{__name__}.resonances:Resonances")
    register("pitch", f"{__name__}.pitch:Pitch")
    register("intensity", f"{__name__}.prosody:Intensity")
    register("duration", f"{__name__}.prosody:Duration")
    register("whisper", f"{__name__}.encoders.whisper:Whisper")
    register("wav2vec2", f"{__name__}.encoders.wav2vec2:Wav2Vec2")
    register("onnx", f"{__name__}.encoders.onnx_file:OnnxFile")

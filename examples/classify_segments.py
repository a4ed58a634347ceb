"""Classify one stretch of a 16-bit mono WAV file, with nothing but numpy and onnxruntime.

python classify_segments.py model.onnx audio.wav START_SECONDS END_SECONDS
"""

import json
import sys
import wave

import numpy as np
import onnxruntime

model, path, start, end = sys.argv[1:]
session = onnxruntime.InferenceSession(model)
facts = json.loads(session.get_modelmeta().custom_metadata_map["speechecoc"])
with wave.open(path) as file:
    if file.getparams()[:3] != (1, 2, facts["sample_rate"]):
        sys.exit(f"{path} must be 16-bit mono at {facts['sample_rate']} Hz")
    audio = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768

segments = np.round(np.array([[float(start), float(end)]]) * facts["sample_rate"]).astype(np.int64)
label, shares = session.run(["label", "probabilities"], {"audio": audio, "segments": segments})
print(json.dumps({"label": facts["labels"][label[0]], "probabilities": shares[0].tolist()}))

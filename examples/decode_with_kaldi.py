"""Decode a phone loop with Kaldi's decoder, from the archive that `speechecoc predict` writes.

pip install kaldi-decoder kaldifst kaldiio onnxruntime
python decode_with_kaldi.py model.onnx likelihoods.scp
"""

import json
import sys

import kaldi_decoder
import kaldifst
import kaldiio
import onnxruntime

model, scp = sys.argv[1:]
session = onnxruntime.InferenceSession(model)
facts = json.loads(session.get_modelmeta().custom_metadata_map["speechecoc"])
phones = range(1, len(facts["labels"]) + 1)  # Symbol k is column k - 1; 0 is epsilon.

# A state per phone. Every arc reads one frame, and an arc into another phone writes its symbol.
loop = kaldifst.StdVectorFst()
loop.start = loop.add_state()
for phone in phones:
    loop.set_final(loop.add_state(), 0)
    loop.add_arc(loop.start, kaldifst.StdArc(phone, phone, 0, phone))
    for to, log_probability in zip(phones, facts["log_transitions"][phone - 1], strict=True):
        loop.add_arc(phone, kaldifst.StdArc(to, 0 if to == phone else to, -log_probability, to))

decoder = kaldi_decoder.FasterDecoder(loop, kaldi_decoder.FasterDecoderOptions())
for key, likelihoods in kaldiio.load_scp(scp).items():
    decoder.decode(kaldi_decoder.DecodableCtc(facts["acoustic_scale"] * likelihoods))
    _, _, symbols, _ = kaldifst.get_linear_symbol_sequence(decoder.get_best_path()[1])
    print(key, *(facts["labels"][symbol - 1] for symbol in symbols))

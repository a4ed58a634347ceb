"""The encoders give transformers' hidden states. These tests need torch, and some a network."""

import importlib.util

import numpy as np
import pytest

import speechecoc as se
from speechecoc_builtin.extractors.encoders import whisper

SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 48,
    "conv_dim": (12, 16, 20),
    "conv_kernel": (10, 8, 3),
    "conv_stride": (5, 4, 2),
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
    "layer_norm_eps": 1e-3,
}
LARGE_STYLE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}


@pytest.fixture(scope="module")
def torch(needs):
    needs(all(map(importlib.util.find_spec, ("torch", "transformers"))), "torch and transformers")
    import torch

    with torch.no_grad():
        yield torch


@pytest.fixture(scope="module")
def transformers(torch):
    import transformers

    return transformers


def scrambled(torch, model):
    """With biases and gains that are not 0 and 1, and weights that float16 holds exactly."""
    torch.manual_seed(0)
    for parameter in model.parameters():
        parameter.copy_((parameter + 0.1 * torch.randn_like(parameter)).half())
    return model.eval()


def downloaded(needs, extractor):
    try:
        return extractor.provenance()
    except se.InputError as error:
        needs(None, f"{extractor.model}: {error}")


def assert_close(ours, states, tolerance):
    """Each layer, relative to its own size."""
    for index, (got, state) in enumerate(zip(np.hsplit(ours, len(states)), states, strict=True)):
        assert got.shape == state.shape
        assert np.linalg.norm(got - state) < tolerance * np.linalg.norm(state), index


def wav2vec2_states(torch, transformers, model, audio):
    values = transformers.Wav2Vec2FeatureExtractor()(audio, sampling_rate=16000).input_values[0]
    result = model(torch.tensor(values)[None], output_hidden_states=True)
    return [state[0].numpy() for state in (*result.hidden_states[:-1], result.last_hidden_state)]


def whisper_states(torch, transformers, encoder, audio):
    """Of the audio at the extractor's level, with its silence around it, and not 30 s of that."""
    front = transformers.WhisperFeatureExtractor(feature_size=encoder.config.num_mel_bins)
    frames, margin = len(audio) // 320 + 1, whisper.MARGIN_FRAMES
    positions = frames + 2 * margin
    padded = np.pad(audio, (320 * margin, 320 * positions - 320 * margin - len(audio)))

    def features(samples):
        return front(samples, sampling_rate=16000, padding="do_not_pad").input_features[0]

    totals = np.sum(10 ** (4.0 * features(padded) - 4), axis=0)
    gain = np.sqrt(whisper.LEVEL / np.average(totals, weights=totals))
    encoder.config.max_source_positions = positions
    table = encoder.embed_positions.weight[:positions]
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(table)
    result = encoder(torch.tensor(features(gain * padded))[None], output_hidden_states=True)
    return [state[0, margin:-margin].numpy() for state in result.hidden_states]


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("Wav2Vec2Model", {}),
        ("Wav2Vec2ForCTC", LARGE_STYLE),
        ("Wav2Vec2ForPreTraining", {"num_conv_pos_embeddings": 15, "conv_bias": True}),
        ("Wav2Vec2Model", {"hidden_act": "gelu_new", "feat_extract_activation": "relu"}),
        ("HubertModel", {"feat_proj_layer_norm": False}),
        ("HubertForCTC", LARGE_STYLE),
    ],
)
def test_wav2vec2_variants(torch, transformers, tmp_path, speech, architecture, options):
    kind = getattr(transformers, architecture)
    model = scrambled(torch, kind(kind.config_class(**SMALL | options)))
    model.save_pretrained(tmp_path)
    extractor = se.make("extractor", "wav2vec2", model=str(tmp_path), layers=[0, 1, 2, 3])
    states = wav2vec2_states(torch, transformers, model.base_model, speech)
    assert_close(extractor.utterance(se.NUMPY, speech, 16000), states, 1e-3)
    assert extractor.timing(16000)[:2] == (40, 85 / 2)


@pytest.mark.parametrize(
    "names", [("weight_g", "weight_v"), [f"parametrizations.weight.original{i}" for i in (0, 1)]]
)
def test_both_names_of_a_normed_weight(torch, transformers, tmp_path, speech, names):
    from safetensors.torch import save_file

    model = scrambled(torch, transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**SMALL)))
    model.config.save_pretrained(tmp_path)
    tensors, prefix = model.state_dict(), "encoder.pos_conv_embed.conv"
    for index, name in enumerate(names):
        tensor = tensors.pop(f"{prefix}.parametrizations.weight.original{index}")
        tensors[f"{prefix}.{name}"] = tensor
    save_file(tensors, tmp_path / "model.safetensors")
    extractor = se.make("extractor", "wav2vec2", model=str(tmp_path), layers=2)
    states = wav2vec2_states(torch, transformers, model, speech)
    assert_close(extractor.utterance(se.NUMPY, speech, 16000), states[2:3], 1e-3)


@pytest.mark.parametrize(("bands", "dtype"), [(80, "float32"), (128, "float16"), (80, "bfloat16")])
def test_whisper_variants(torch, transformers, tmp_path, speech, bands, dtype):
    config = transformers.WhisperConfig(
        num_mel_bins=bands,
        d_model=24,
        encoder_layers=2,
        encoder_attention_heads=3,
        encoder_ffn_dim=40,
        decoder_layers=1,
        decoder_attention_heads=3,
        decoder_ffn_dim=8,
    )
    model = scrambled(torch, transformers.WhisperForConditionalGeneration(config))
    model.to(getattr(torch, dtype)).save_pretrained(tmp_path)
    extractor = se.make("extractor", "whisper", model=str(tmp_path), layers=[2, 0, 1])
    states = whisper_states(torch, transformers, model.float().model.encoder, speech)
    ours = extractor.utterance(se.NUMPY, speech, 16000)
    assert_close(ours, [states[2], states[0], states[1]], 1e-4)


@pytest.mark.parametrize(("size", "depth"), [("tiny", 4), ("base", 6)])
def test_published_whisper(needs, torch, transformers, speech, size, depth):
    name = f"openai/whisper-{size}"
    extractor = se.make("extractor", "whisper", model=name, layers=list(range(depth + 1)))
    assert downloaded(needs, extractor)["licence"] == "apache-2.0"
    encoder = transformers.WhisperModel.from_pretrained(name, dtype=torch.float32).encoder
    states = whisper_states(torch, transformers, encoder, speech)
    assert_close(extractor.utterance(se.NUMPY, speech, 16000), states, 1e-3)


def test_published_wav2vec2(needs, torch, transformers, speech):
    extractor = se.make("extractor", "wav2vec2", layers=list(range(6)))
    downloaded(needs, extractor)
    model = transformers.Wav2Vec2Model.from_pretrained(extractor.model)
    states = wav2vec2_states(torch, transformers, model, speech)[:6]
    # Its float32 weights are rounded to float16.
    assert_close(extractor.utterance(se.NUMPY, speech, 16000), states, 1e-2)
    assert extractor.timing(16000)[:2] == (320, 200)

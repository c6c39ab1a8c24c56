from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from elocute.acoustics.encoder import WIDTH
from elocute.acoustics.graph import Graph
from elocute.acoustics.mel import log_mel
from elocute.acoustics.posteriors import BLANK, Posteriors, SlipPosteriors
from elocute.acoustics.quantise import quantise, round_matrix
from elocute.acoustics.weights import WHISPER_BASE, encoder_weights
from elocute.audio import RATE, load
from elocute.scoring.model import ENCODER, RANGES, SHIPPED
from elocute.training.ensembles import Ensemble, MeanSlipHead, export_heads, export_scorer
from elocute.training.export import export_encoder
from elocute.training.hia import INPUT_WIDTHS, HiaSettings
from elocute.training.loop import pad
from elocute.training.phone_head import PhoneHead
from elocute.training.recipes import RECIPES
from elocute.training.rounding import measure_ranges
from elocute.training.scorer import Member, score_loss
from elocute.training.stress import StressHead
from elocute.training.whisper import WhisperEncoder

DEFAULT, PAPER = RECIPES["default"].hia, HiaSettings()
ABLATIONS = [
    {"interactive": ()},
    {"interactive": ("word", "utterance")},
    {"residual": False},
    {"hierarchy": False},
    {"convolutions": 0},
    {"convolutions": 3},
    {"width": 24, "heads": 4},
]
SETTINGS = [DEFAULT, PAPER, *(replace(PAPER, **change) for change in ABLATIONS)]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def phrase(size):
    rng = np.random.default_rng(size)
    features = {name: rng.normal(size=(size, width)).astype(np.float32) for name, width in INPUT_WIDTHS.items()}
    return features | {
        "phone": rng.integers(39, size=size),
        "stress": rng.integers(5, size=size),
        "word": np.arange(size) // 3,
    }


def run(network, phrases, padding=0):
    batch = {name: pad([rows[name] for rows in phrases], padding) for name in phrases[0]}
    return network(batch, pad([np.ones(len(rows["phone"]), bool) for rows in phrases]))


@pytest.mark.parametrize("settings", SETTINGS)
def test_padding_and_batching_change_no_score(settings):
    member = Member(settings).eval()
    alone, batched = run(member, [phrase(7)]), run(member, [phrase(7), phrase(60), phrase(1)], padding=2)
    assert [tuple(scores.shape) for scores in alone.values()] == [(1, 7), (1, 7, 3), (1, 5)]
    for name, scores in alone.items():
        torch.testing.assert_close(batched[name][:1, : scores.shape[1]], scores, atol=1e-5, rtol=0)


@pytest.mark.parametrize("settings", SETTINGS)
def test_every_parameter_reaches_a_score(settings):
    member = Member(settings)
    sum(scores.square().sum() for scores in run(member, [phrase(9)]).values()).backward()
    assert [name for name, parameter in member.named_parameters() if parameter.grad is None] == []


@pytest.mark.parametrize("change", ABLATIONS[:5])
def test_an_ablation_changes_the_scores(change):
    whole, ablated = Member(PAPER).eval(), Member(replace(PAPER, **change)).eval()
    ablated.load_state_dict(whole.state_dict(), strict=False)
    assert not torch.allclose(run(whole, [phrase(9)])["word_scores"], run(ablated, [phrase(9)])["word_scores"])


def test_the_loss_sums_the_levels_and_skips_missing_labels():
    shapes = {"phone_scores": (1, 4), "word_scores": (1, 4, 3), "utterance_scores": (1, 5)}
    truths = {f"true_{name}": torch.full(shape, n + 1.0) for n, (name, shape) in enumerate(shapes.items())}
    truths["true_word_scores"][0, 1:] = torch.nan
    outputs = {name: torch.zeros(shape) for name, shape in shapes.items()}
    assert score_loss(outputs, truths | {"model_labelled": torch.tensor([False])}) == 1 + 4 + 9


def test_low_ratings_of_phones_weigh_more_and_those_of_utterances_do_not():
    batch = {"model_labelled": torch.tensor([False])}
    for name, expected in (("phone_scores", (2 + 1) / 2), ("utterance_scores", 1)):
        batch[f"true_{name}"] = torch.tensor([[0.0, 2.0]])
        assert score_loss({name: torch.ones(1, 2)}, batch, low_weight=0.5) == expected


def graph_of(content, tmp_path, weights=None):
    (tmp_path / "graph.onnx").write_bytes(content)
    return Graph(tmp_path / "graph.onnx", 1, weights)


@torch.no_grad()
def test_the_exported_scorer_agrees_with_pytorch(tmp_path):
    members, stress = [Member(DEFAULT), Member(DEFAULT)], StressHead()
    graph = graph_of(export_scorer(members, stress, 5.0), tmp_path)
    for size in (1, 2, 19, 70):
        inputs = {name: rows[None] for name, rows in phrase(size).items()}
        expected = Ensemble(members, stress, 5.0).eval()(**{name: torch.from_numpy(x) for name, x in inputs.items()})
        for name, scores in graph(**inputs).items():
            np.testing.assert_allclose(scores, expected[name], atol=1e-4)


@torch.no_grad()
def test_the_exported_phone_heads_give_the_mean_of_pytorch_s_in_a_padded_batch(tmp_path):
    heads = [PhoneHead(), PhoneHead()]
    graph = graph_of(export_heads(heads), tmp_path)
    features = torch.randn(1, 80, WIDTH)
    for size in (1, 33):
        logits = [head(features, torch.arange(80)[None] < size)["logits"][0, :size].numpy() for head in heads]
        first, second = (vars(Posteriors.from_logits(rows)) for rows in logits)
        for name, values in vars(
            Posteriors.from_logits(graph(features=features[:, :size].numpy())["logits"][0])
        ).items():
            np.testing.assert_allclose(values, (first[name] + second[name]) / 2, atol=1e-5)


@torch.no_grad()
def test_a_slip_head_that_is_blank_does_not_dilute_one_that_spikes(tmp_path):
    (spiking, blank), features = (PhoneHead().eval() for _ in range(2)), torch.randn(1, 9, WIDTH)
    spiking.out[1].bias[BLANK], blank.out[1].bias[BLANK] = -15, 15
    logits = graph_of(export_heads([spiking, blank], MeanSlipHead), tmp_path)(features=features.numpy())["logits"][0]
    mean, own = SlipPosteriors.from_logits(logits), SlipPosteriors.from_logits(spiking(features)["logits"][0].numpy())
    np.testing.assert_allclose(np.c_[mean.phones, mean.stressed], np.c_[own.phones, own.stressed], atol=1e-4)
    np.testing.assert_allclose(mean.spike, 0.5, atol=1e-4)


@torch.no_grad()
def test_the_8_bit_phone_head_stays_close_to_pytorch_s(tmp_path):
    head, features = PhoneHead().eval(), torch.randn(1, 80, WIDTH)
    logits = graph_of(export_heads([head], rounded=True), tmp_path)(features=features.numpy())["logits"]
    rounded, exact = Posteriors.from_logits(logits[0]), Posteriors.from_logits(head(features)["logits"][0].numpy())
    for name, values in vars(rounded).items():
        np.testing.assert_allclose(values, vars(exact)[name], rtol=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_rounded_weights_cannot_overflow_a_16_bit_sum_of_two_products(seed):
    matrix = np.random.default_rng(seed).standard_t(3, (300, 64)).astype(np.float32)
    rounded, scales = round_matrix(matrix)
    for side in (rounded.clip(min=0), rounded.clip(max=0)):
        assert 255 * np.abs(side[::2].astype(int) + side[1::2]).max() < 2**15
    assert (np.abs(rounded * scales - matrix.T) <= 0.501 * scales).all()


@torch.no_grad()
def test_the_encoder_agrees_with_transformers_and_its_graphs_with_pytorch(clip, tmp_path):
    from transformers import WhisperConfig, WhisperFeatureExtractor
    from transformers.models.whisper import modeling_whisper

    weights = encoder_weights(WHISPER_BASE)
    ours = WhisperEncoder().eval()
    sizes = WhisperConfig(d_model=512, encoder_layers=6, encoder_attention_heads=8, encoder_ffn_dim=2048)
    theirs = modeling_whisper.WhisperEncoder(sizes).eval()
    for network in (ours, theirs):
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    samples = np.resize(load(clip("garden")), 30 * RATE)
    mel = log_mel(samples)
    np.testing.assert_allclose(mel, WhisperFeatureExtractor()(samples, sampling_rate=RATE).input_features[0], atol=1e-3)
    mel = torch.from_numpy(mel)
    torch.testing.assert_close(
        ours(mel)["features"][:, 512:], theirs(mel[None]).last_hidden_state[0], atol=5e-3, rtol=0
    )
    short = mel[:, :300].numpy()
    expected = ours(mel[:, :300])["features"].numpy()
    exact = export_encoder()
    np.testing.assert_allclose(graph_of(exact, tmp_path, weights)(mel=short)["features"], expected, atol=5e-3)
    fresh = quantise(weights, measure_ranges(weights, [load(clip(name)) for name in ("year", "rhymes", "repeat")]))
    shipped = Graph(SHIPPED / ENCODER, 1, quantise(weights, load_file(SHIPPED / RANGES)))
    for graph in (graph_of(export_encoder(fresh), tmp_path, fresh), shipped):
        errors = (graph(mel=short)["features"] - expected).std(axis=0) / expected.std(axis=0)
        assert np.median(errors) < 0.08

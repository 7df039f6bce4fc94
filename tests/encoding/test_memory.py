import numpy as np
import tiny

from ceil.base.runtime import remembered, remembering
from ceil.base.settings import ComputeSettings, EncoderSettings
from ceil.encoding import embed
from ceil.encoding.spec import EncodingSpec


def test_only_new_texts_are_encoded_and_encoders_are_kept_apart(tiny_model, monkeypatch):
    def vectors(texts, **settings):
        own = EncoderSettings(model=str(tiny_model), **settings)
        spec = EncodingSpec.of(own, prompted=False, english=True)
        return embed.embed_texts(texts, spec, ComputeSettings()).vectors

    def counted(texts, *more):
        sizes.append(len(texts))
        return run_encoder(texts, *more)

    expected, sizes, run_encoder = vectors(tiny.TEXTS[:6]), [], embed.run_encoder
    monkeypatch.setattr(embed, "run_encoder", counted)
    with remembering({}):
        vectors(tiny.TEXTS[5:1:-1])
        np.testing.assert_allclose(vectors(tiny.TEXTS[:6]), expected, atol=1e-5)
        vectors(tiny.TEXTS[:3])
        vectors(tiny.TEXTS[:3], max_length=16)
    vectors(tiny.TEXTS[:1])
    assert sizes == [4, 2, 3, 1]


def test_a_remembered_stage_runs_again_only_for_other_arguments():
    @remembered
    def doubled(values):
        calls.append(values.tolist())
        return 2 * values

    calls = []
    with remembering({}):
        doubled(np.array([1, 2]))[0] = 99
        assert doubled(np.array([1, 2])).tolist() == [2, 4]
        assert doubled(np.array([1, 3])).tolist() == [2, 6]
    doubled(np.array([1, 3]))
    assert calls == [[1, 2], [1, 3], [1, 3]]

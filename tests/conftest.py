import pytest

from ceil.settings.parsing import parse_settings


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    import tiny

    return tiny.save_model(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="session")
def encoder_for(tiny_model, tmp_path_factory):
    """Encodes texts with the tiny model, or `model`; keywords are encoder settings."""
    import tiny

    from ceil.encoding.frozen import encode
    from ceil.encoding.spec import EncodingSpec
    from ceil.encoding.state import EncoderState

    def make(texts=tiny.TEXTS, *, prompted=True, iteration=0, device="cpu", **overrides):
        settings = parse_settings(
            {"encoder": {"model": tiny_model, **overrides}, "compute": {"device": device}}
        )
        own, compute = settings.encoder, settings.compute
        spec = EncodingSpec.of(own, prompted=prompted, english=True)
        encodings = encode(texts, spec, compute, tmp_path_factory.mktemp("encoded"))
        return EncoderState(texts, encodings, {}, iteration, own.vector, own.normalize, compute)

    return make


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CEIL_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))

import gzip

import numpy as np
import pytest

from ceil.base.errors import CeilError
from ceil.experiments.baselines.word_vectors import read_word_vectors

GLOVE = "cat 1 2 3\nniño -0.5 1e-2 4\n"


def read(tmp_path, content, wanted=("cat", "niño")):
    (path := tmp_path / "vectors").write_bytes(content)
    return {word: vector.tolist() for word, vector in read_word_vectors(path, wanted).items()}


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize(("binary", "header"), [(True, True), (False, True), (False, False)])
def test_what_gensim_writes_is_read(tmp_path, name, binary, header):
    written = pytest.importorskip("gensim.models").KeyedVectors(8)
    table = np.random.default_rng(0).standard_normal((3, 8), np.float32)
    written.add_vectors(["cat", "dog", "niño"], table)
    written.save_word2vec_format(str(tmp_path / name), binary=binary, write_header=header)
    found = read_word_vectors(tmp_path / name, {"cat", "niño", "absent"})
    assert list(found) == ["cat", "niño"]
    np.testing.assert_array_equal(list(found.values()), table[[0, 2]])


@pytest.mark.parametrize(
    "content",
    [
        GLOVE.encode("utf-8-sig"),
        GLOVE.replace("\n", " \r\n\r\n").encode(),
        GLOVE.replace(" ", "\t").encode(),
        GLOVE.replace("ñ", "n\u0303").encode(),
        (GLOVE + "cat 66 7 7 7\n. . . 7 7 7").encode(),
        ("Cat 7 7 7\n" + GLOVE.replace("niño", "Niño") + "CAT 7 7 7\nNIÑO 7 7 7").encode(),
    ],
)
def test_other_spellings_of_a_file_give_the_same_vectors(tmp_path, content):
    assert read(tmp_path, content) == {"cat": [1, 2, 3], "niño": pytest.approx([-0.5, 0.01, 4])}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "none of the words"),
        (b"cat,1,2,3\n", "none of the words"),
        (b"dog 1 2 3\n", "none of the words"),
        (b"\x80\x04\x00\x01", "none of the words"),
        (b"dog 1 2 3\ncat 1 2\n", "'cat' is not 3 finite numbers"),
        (b"cat 1 nan 3\n", "'cat' is not 3 finite numbers"),
        (b"dog 1 2\ncat 1,5 2\n", "could not convert.*1,5"),
        (b"2 3\ncat 1 2 3\n", "ends after 1 of its 2 words"),
        (b"2 2\ncat " + bytes(8) + b"\ndog " + bytes(5), "ends after 1 of its 2 words"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(CeilError, match=rf"vectors.*{cause}.*baselines\.word_vectors"):
        read(tmp_path, content)


def test_a_cut_off_archive_is_refused(tmp_path):
    (path := tmp_path / "vectors.gz").write_bytes(gzip.compress(GLOVE.encode())[:-12])
    with pytest.raises(CeilError, match=r"vectors\.gz cannot be read"):
        read_word_vectors(path, {"cat"})


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CeilError, match=r"absent\.txt cannot be read: .*No such file"):
        read_word_vectors(tmp_path / "absent.txt", {"cat"})

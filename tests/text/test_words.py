import random

from ceil.text.words import split_words


def test_ascii_is_split_as_any_other_text_is():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices("aZ9'+#_ -.", k=12))
        assert split_words(text) == split_words(f"{text} é")[:-1]

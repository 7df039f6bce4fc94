import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from ceil.base.errors import CeilError, CeilWarning
from ceil.encoding.embed import warn_if_not_covered
from ceil.encoding.tokens import Vocabulary


def spelled(vocabulary, text, template, max_length=32):
    tokens = vocabulary.prompt([text], template, max_length)
    return " ".join(map(vocabulary.tokenizer.id_to_token, tokens.ids)), tokens.slots[0]


@pytest.mark.parametrize(
    ("template", "expected", "slot"),
    [
        ("[X] is about [MASK] .", "[CLS] my parcel is about [MASK] . [SEP]", 5),
        ("about : [MASK] [X].", "[CLS] about : [MASK] my parcel . [SEP]", 3),
        ("[X]", "[CLS] my parcel [SEP]", 0),
    ],
)
def test_the_text_goes_into_the_template(vocabulary, template, expected, slot):
    assert spelled(vocabulary, "my parcel", template) == (expected, slot)


def test_the_text_is_cut_and_never_the_template(vocabulary):
    found = spelled(vocabulary, "my parcel is lost", "[X] about [MASK] .", max_length=7)
    assert found == ("[CLS] my parcel about [MASK] . [SEP]", 4)


def test_a_template_that_leaves_no_room_is_refused(vocabulary):
    with pytest.raises(CeilError, match="max_length"):
        vocabulary.prompt(["a"], "[X] about [MASK] .", 5)


def test_slots_in_a_text_stay_text(vocabulary):
    found = spelled(vocabulary, "[MASK] [X]", "[X] [MASK]")
    assert found == ("[CLS] [ mask ] [ x ] [MASK] [SEP]", 7)


def test_byte_level_parts_equal_the_whole_prompt_tokenised_at_once():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    roles = ["cls", "sep", "mask", "pad", "unk"]
    whole = "topic: late parcel is about"
    trainer = trainers.BpeTrainer(special_tokens=[f"<{role}>" for role in roles])
    tokenizer.train_from_iterator([whole, "late"], trainer)
    vocabulary = Vocabulary(tokenizer, {role: index for index, role in enumerate(roles)})
    tokens = vocabulary.prompt(["late parcel"], "topic: [X] is about [MASK]", 32)
    assert tokens.ids.tolist() == [0, *tokenizer.encode(whole).ids, 2, 1]


def test_batches_hold_each_text_once_and_need_no_padding(vocabulary):
    random = np.random.default_rng(0)
    tokens = vocabulary.prompt(["my " * n for n in random.integers(1, 25, 200)], "[X]", 32)
    batches = tokens.equal_length_batches(20)
    assert sorted(np.concatenate(batches)) == list(range(200))
    assert all(len(set(tokens.lengths[rows])) == 1 for rows in batches)


def test_cut_texts_are_counted_in_one_warning(encoder_for):
    state = encoder_for(["my " * 99, "is " * 99, "my parcel"])
    with pytest.warns(CeilWarning, match="2 of 3 distinct texts"):
        warn_if_not_covered(state.texts, state.encodings.embeddings, "")

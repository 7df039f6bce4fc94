"""Names, keywords and typical texts. The example texts are model-written."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ceil.naming import describe_clusters

SUPPORT = [
    [
        "How do I reset my password?",
        "I need to reset my password today",
        "Reset the password for me, please",
        "The link to reset my password has expired",
        "Forgot my password again",
        "Passwords keep being refused",
        "Can you reset my password by phone?",
        "Locked out after three wrong passwords",
    ],
    [
        "My parcel has not arrived",
        "The parcel has not arrived after a week",
        "Where is my parcel?",
        "Two parcels never arrived",
        "Tracking says delivered but no parcel came",
        "My parcel has not arrived and I leave on Friday",
        "Is the courier lost?",
        "The parcel went to a neighbour",
    ],
    [
        "Why is my bill so high?",
        "There is a mistake on the bill",
        "Send me last month's bill",
        "I got two bills",
        "Can I pay the bill later?",
        "The bill shows the wrong address",
        "Explain this bill to me",
        "My bills went up",
    ],
]
PRODUCTS = [
    [f"Aceite de oliva {kind} Solvega" for kind in ("suave", "intenso", "virgen", "ecológico")],
    [f"Galletas {kind} Solvega" for kind in ("de avena", "de canela", "rellenas", "saladas")],
    [f"Pan sin gluten {kind} Solvega" for kind in ("blanco", "rústico", "tierno", "redondo")],
    [f"{kind} Solvega" for kind in ("Lentejas", "Garbanzos", "Alubias", "Lentejas cocidas")],
]
UNSPACED = {
    "Chinese": {
        "快递": [
            "我的快递还没有到",
            "快递什么时候能送到",
            "请问快递到哪里了",
            "帮我查一下快递单号",
        ],
        "密码": ["我忘记密码了怎么办", "如何重置登录密码", "密码输入错误", "我想修改密码"],
    },
    "Japanese": {
        "パスワード": [
            "パスワードを忘れました",
            "パスワードの再設定ができません",
            "新しいパスワード",
        ],
        "荷物": ["荷物がまだ届きません", "荷物の場所を教えてください", "荷物はいつ届きますか"],
    },
    "Thai": {
        "รหัสผ่าน": ["ฉันลืมรหัสผ่าน", "เปลี่ยนรหัสผ่านอย่างไร", "รหัสผ่านไม่ถูกต้อง"],
        "พัสดุ": ["พัสดุยังไม่มาถึง", "ติดตามพัสดุได้ที่ไหน", "พัสดุของฉันหาย"],
    },
}


def describe(groups):
    texts = [text for group in groups for text in group]
    labels = np.repeat(range(len(groups)), [len(group) for group in groups])
    return describe_clusters(texts, np.eye(len(texts)), labels)


def names(groups):
    return [description.name for description in describe(groups)]


def test_names_are_phrases_that_the_texts_use():
    assert names(SUPPORT)[:2] == ["Reset my password", "Parcel has not arrived"]


def test_a_word_on_a_long_stop_list_can_still_name_its_cluster():
    assert names(SUPPORT)[2] == "Bill"


def test_keywords_occur_in_their_cluster_and_have_no_stop_word_at_either_end():
    for group, description in zip(SUPPORT, describe(SUPPORT), strict=True):
        assert 1 <= len(description.keywords) <= 10
        for keyword in description.keywords:
            assert any(keyword in text.lower() for text in group)
            words = keyword.split()
            assert not {words[0], words[-1]} & {"my", "the", "i", "to", "has", "not", "is", "a"}


def test_a_word_and_its_plural_are_one_keyword():
    assert len({"bill", "bills"} & set(describe(SUPPORT)[2].keywords)) == 1


def test_a_brand_that_is_everywhere_stays_out_of_names():
    found = names(PRODUCTS)
    assert found[:2] == ["Aceite de oliva", "Galletas"]
    assert not any("Solvega" in name for name in found)


def test_a_keyword_never_drops_the_without_before_it():
    keywords = describe(PRODUCTS)[2].keywords
    assert "pan sin gluten" in keywords
    assert "gluten" not in keywords


def test_titles_of_several_kinds_are_named_by_their_kinds():
    assert set(names(PRODUCTS)[3].lower().split(", ")) == {"lentejas", "garbanzos", "alubias"}


def test_names_keep_the_capitals_and_hyphens_of_the_texts():
    groups = [
        ["my iPhone froze", "is an iPhone waterproof", "the iPhone is slow"],
        ["no Wi-Fi upstairs", "the Wi-Fi drops", "is there Wi-Fi"],
    ]
    assert names(groups) == ["iPhone", "Wi-Fi"]


def test_a_phrasal_verb_keeps_its_particle():
    groups = [["I cannot sign in", "Sign in fails", "How to sign in"], ["Top up", "My top up"]]
    assert names([*groups, SUPPORT[1]])[:2] == ["Sign in", "Top up"]


def test_stop_words_of_a_second_language_are_not_keywords():
    german = ["Wo ist mein Paket?", "Das Paket ist nicht da", "Ich habe das Paket nicht"]
    assert describe([*SUPPORT, german])[3].keywords == ["paket"]


def test_clusters_on_one_subject_get_different_names():
    groups = [[f"refund {n}", f"a refund {n}"] for n in range(3)] + [["late parcel", "a parcel"]]
    assert len(set(names(groups))) == 4


@pytest.mark.parametrize("language", UNSPACED)
def test_scripts_without_spaces_give_words_not_sentences(language):
    groups = UNSPACED[language]
    for (word, texts), found in zip(groups.items(), describe(list(groups.values())), strict=True):
        assert found.name == found.keywords[0] == word
        assert not set(found.keywords) & set(texts)


def test_a_cluster_with_no_keywords_is_named_after_a_typical_text():
    found = describe([["and so", "of it"], ["123", "45 6"], ["😀", "🎉🎉"], SUPPORT[0]])[:3]
    assert [description.name for description in found] == ["and so", "123", "😀"]
    assert not any(description.keywords for description in found)


def test_typical_texts_are_central_and_not_near_copies():
    texts = ["Where is my order", "where is my order?", "Has it shipped yet", "Late again", "Other"]
    angles = np.array([0, 0.01, 0.2, -0.9, 3])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    first, second = describe_clusters(texts, vectors, np.array([0, 0, 0, 0, 1]))
    assert (first.typical, second.typical) == ([0, 2, 3], [4])


def test_inputs_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="2 texts, 3 vectors and 2 labels"):
        describe_clusters(["a", "b"], np.eye(3), np.array([0, 1]))


@settings(deadline=None, derandomize=True, max_examples=150)
@given(
    st.lists(
        st.text(max_size=20) | st.text("ab İΣß-.'1的快递กเา\ud800\u0301", max_size=12),
        min_size=1,
        max_size=12,
        unique=True,
    ),
    st.integers(1, 4),
)
def test_any_texts_get_distinct_names_that_can_be_written_to_a_file(texts, n_clusters):
    found = names([texts[start::n_clusters] for start in range(min(n_clusters, len(texts)))])
    assert all(name.strip().encode() for name in found)
    assert len({name.casefold() for name in found}) == len(found)


def test_descriptions_do_not_depend_on_the_hash_seed():
    groups = SUPPORT + PRODUCTS + list(UNSPACED["Chinese"].values())
    program = (
        "import json, sys, numpy as np; from ceil.naming import describe_clusters;"
        "groups = json.load(sys.stdin); texts = sum(groups, []);"
        "labels = np.repeat(range(len(groups)), [len(group) for group in groups]);"
        "print(ascii(describe_clusters(texts, np.eye(len(texts)), labels)))"
    )
    for seed in "1", "2":
        printed = subprocess.check_output(
            [sys.executable, "-c", program],
            input=json.dumps(groups),
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        )
        assert printed.strip() == ascii(describe(groups))

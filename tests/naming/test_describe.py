"""Names, keywords and typical texts. The example texts are model-written."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ceil.base.neighbours import unit
from ceil.naming import describe_clusters, describe_levels
from ceil.naming.clauses import as_sentence, find_clauses
from ceil.naming.probes import EXAMPLES
from ceil.naming.tokens import tokenize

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
SAMPLES = {"en": "it is on the way", "de": "das ist nicht mein", "ar": "هل هذا في", "zh": "快递"}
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


def describe(groups, halved=False):
    """With `halved`, the two halves of each group lie apart."""
    texts = [text for group in groups for text in group]
    labels = np.repeat(range(len(groups)), [len(group) for group in groups])
    vectors = vectors_of(labels)
    if halved:
        later = np.concatenate([np.arange(len(group)) >= len(group) / 2 for group in groups])
        vectors = unit(np.hstack([vectors, vectors_of(2 * labels + later)]))
    return describe_clusters(texts, vectors, labels)


def vectors_of(labels):
    """Each text is as near its cluster's centre as any other."""
    return unit(np.hstack([np.eye(labels.max() + 1)[labels], 0.5 * np.eye(len(labels))]))


def names(groups, halved=False):
    return [description.name for description in describe(groups, halved)]


def test_names_are_phrases_that_the_texts_use():
    assert names(SUPPORT)[:2] == ["Reset my password", "Parcel has not arrived"]


@pytest.mark.parametrize(
    ("language", "text", "clauses"),
    [
        ("en", "Hi, could you help me to cancel order 4417 please?", ["cancel order"]),
        ("en", "I want to know how long refunds take", ["how long refunds take"]),
        ("en", "I can't log in but the app works", ["can't log in", "app works"]),
        ("en", "I have not been paid", ["have not been paid"]),
        ("en", "Hello, this is Ann. Mail ann@example.org", []),
        ("en", "Can you cancel it?", []),
        ("en", "Excellent help from", []),
        ("en", "Where did it come from?", ["Where did it come from"]),
        ("en", "Get a quote for my car", ["Get a quote for my car", "Get a quote"]),
        ("en", "When does post from Spain come?", ["When does post from Spain come"]),
        ("en", "How long?", []),
        ("en", "Tell me what hours I can call", []),
        ("en", "I want to know when my parcel comes", []),
        ("en", "When the parcel will come", []),
        ("en", "When post will come", []),
        ("en", "How much in pounds", []),
        ("en", "There good drivers", []),
        ("en", "Were very kind to me", []),
        ("en", "Do milk have lactose", []),
        ("en", "Do cats have fleas", ["Do cats have fleas"]),
        ("en", "Was milk delivered", ["Was milk delivered"]),
        ("en", "Can dogs travel in the cabin", ["Can dogs travel in the cabin"]),
        (
            "en",
            "How long does milk last in the fridge",
            ["How long does milk last in the fridge", "How long does milk last"],
        ),
        ("en", "la la land", []),
        ("de", "Bei der Wahl am", []),
        ("en", "one two three four five six seven eight nine", []),
        ("de", "Guten Tag, ich möchte mein Passwort ändern. Danke!", ["Passwort ändern"]),
        ("ar", "مرحبا، أريد إلغاء الطلب من فضلك", ["إلغاء الطلب"]),
        ("zh", "你好，请问快递到哪里了？", ["快递到哪里了"]),
    ],
)
def test_clauses_lose_their_filler_and_keep_their_sense(language, text, clauses):
    found = find_clauses(text, tokenize([text, SAMPLES[language]]).language)
    assert [text[start:end] for start, end, _ in found] == clauses


@pytest.mark.parametrize(
    ("clause", "mark"),
    [
        ("how long do refunds take", "?"),
        ("What's the limit", "?"),
        ("can I pay by card", "?"),
        ("was milk delivered", "?"),
        ("how long refunds take", ""),
        ("can't log in", ""),
        ("have not been paid", ""),
    ],
)
def test_a_question_gets_its_mark_back(clause, mark):
    assert as_sentence(clause) == clause + mark


def test_two_kinds_of_one_thing_share_their_noun():
    asks = "Is there a {} bill?", "The {} bills are late", "A copy of my {} bills", "About {} bills"
    bills = [ask.format(kind) for kind in ("gas", "water") for ask in asks]
    assert names([bills, SUPPORT[0]])[0] in ("Gas and water bills", "Water and gas bills")


def test_a_noun_has_the_form_that_its_own_group_mostly_uses():
    one = [f"{lead} the pond" for lead in ("About", "It was", "Not in", "Where is")] + ["In a pond"]
    many = [f"{lead} the ponds" for lead in ("About", "It was", "Not in", "Why", "Of", "At")]
    assert names([[*one, "Both ponds"], SUPPORT[0]])[0] == "Pond"
    assert names([[*many, "In a pond"], SUPPORT[0]])[0] == "Ponds"
    pools = [text.replace("ponds", "pool and the ponds") for text in many]
    assert "ponds" not in names([[*one, *one[:3]], pools, SUPPORT[0]])[0].lower()


def test_a_list_has_no_third_item_that_few_texts_hold():
    texts = [f"The {good} {n}" for good in ("kettle", "toaster") for n in range(6)]
    texts += ["The lamp 1", "The lamp 2", *(f"It is {n}" for n in range(10))]
    assert sorted(names([texts, SUPPORT[0]])[0].lower().split(" and ")) == ["kettle", "toaster"]


def test_the_verb_of_a_question_is_no_part_of_a_noun_phrase():
    tokens = tokenize(["How long does milk keep?", "Does milk keep?", "Is it in the milk?"])
    nouns = {tokens.spelling(np.array([n]), 1): noun for n, noun in enumerate(tokens.noun)}
    assert nouns["keep"] < 0.2 < nouns["milk"]


def headlines(*subjects):
    """Without capitals or stop words."""
    return [[f"{each} item{n}x{len(each)}" for n in range(60) for each in own] for own in subjects]


def test_headlines_without_capitals_are_named_in_title_case():
    assert names(headlines(["nokia lumia"], ["nfl draft"])) == ["Nokia Lumia", "NFL Draft"]


def test_a_stray_verb_marker_does_not_break_up_the_phrase_of_headlines():
    tea, other = headlines(["matcha latte"], ["nokia lumia"])
    assert names([[*tea, "will matcha latte"], other])[0] == "Matcha Latte"


def test_common_words_of_headlines_that_seldom_meet_are_no_phrase():
    apart, other = headlines(["harbour, strike"], ["nokia lumia"])
    met = [f"strike harbour, item{n}y" for n in range(6)]
    assert names([apart + met, other])[0] in ("Harbour", "Strike")


def test_words_of_headlines_that_come_in_either_order_are_no_phrase():
    found = names(headlines(["packers vikings", "vikings packers"], ["nokia lumia"]))
    assert found[0] in ("Packers", "Vikings")


@pytest.mark.parametrize("address", ["zelda@example.com", "@zelda", "link.zelda+shop@example.com"])
def test_a_user_name_is_in_no_name_or_keyword(address):
    """Keywords go to a namer, where no mask would know a name without its address."""
    texts = [f"Send the {thing} to {address}" for thing in ("form", "copy", "scan")]
    texts.append("a " * 495 + address)
    found = describe([texts, SUPPORT[0]])[0]
    assert "form" in found.keywords
    assert not re.search("zelda|link|example", f"{found.name} {found.keywords}".lower())


def test_a_theme_lists_its_clusters_and_subclusters_differ_from_their_cluster():
    texts, labels = [text for group in SUPPORT for text in group], np.repeat(range(3), 8)
    halves = np.repeat(range(6), 4)
    themes, clusters, subclusters = describe_levels(
        texts, vectors_of(halves), np.zeros(3, int), labels, halves, {1: "post_room"}
    )
    listed = themes[0].lower().replace(" and ", ", ").split(", ")
    assert sorted(listed) == ["bill", "parcel", "password"]
    assert clusters[1].name == "post_room"
    assert len({*subclusters, *(cluster.name for cluster in clusters)}) == 9


def test_long_texts_are_named_by_their_nouns():
    rest = "wie die Zeitung am Montag in ihrer langen Ausgabe unter Berufung auf viele Kreise"
    rest += " aus dem Umfeld der Regierung und des Parlaments weiter ausführlich berichtet hat"
    subjects = [["Flüchtlinge", "Grenzen"], ["Forscher", "Planeten"]]
    verbs = "kommen", "bleiben", "warten", "fehlen"
    groups = [[f"Die {n} {verb}, {rest}" for n in own for verb in verbs] for own in subjects]
    assert [sorted(name.split(" und ")) for name in names(groups, halved=True)] == subjects


def test_names_differ_by_more_than_case_hyphens_or_plurals():
    found = names([["Top up", "top up!"], ["Top-up", "top-up!"], ["Top-ups", "TOP-UPS"], ["Topup"]])
    assert len({re.sub(r"[ -]|s$", "", name.lower()) for name in found}) == 4


def test_a_cluster_of_greetings_is_named_as_one():
    assert (
        names([["Hii", "hlo sir", "Good morning"], SUPPORT[0]])[0] == "Greetings and pleasantries"
    )


def test_a_cluster_of_one_text_takes_its_request():
    assert (
        names([["Hello, I need to close my account, thanks"], SUPPORT[0]])[0] == "Close my account"
    )


def test_a_word_on_a_long_stop_list_can_still_name_its_cluster():
    assert "bill" in names(SUPPORT)[2].lower()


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


def test_titles_of_two_kinds_are_named_by_both():
    kinds = "Lentejas", "Garbanzos"
    pulses = [f"{kind} {size} Solvega" for kind in kinds for size in ("1 kg", "2 kg", "5 kg")]
    assert set(names([*PRODUCTS[:3], pulses], halved=True)[3].title().split(", ")) == set(kinds)


@pytest.mark.parametrize("mask", ["XXXX", "[NAME]", "{{Person Name}}", "<PERSON>", "redacted"])
def test_a_placeholder_is_in_no_name_or_keyword(mask):
    praise = [
        f"{mask} was kind",
        f"Thanks to {mask}",
        f"{mask} is a kind nurse",
        f"So kind, {mask}",
    ]
    found = describe([praise, SUPPORT[0]])[0]
    assert "kind" in found.name.lower()
    assert not re.search("xx|name|person|redacted|0", f"{found.name} {found.keywords}".lower())


def test_no_phrase_names_a_cluster_if_few_of_its_texts_hold_it():
    goods, faults = ("kettle", "toaster", "lamp"), ("broke", "melted", "sparked", "smoked")
    texts = [f"The {good} {fault}" for good in goods for fault in faults]
    found = names([texts, SUPPORT[0]])[0].lower()
    assert sorted(re.split(", | and ", found)) == ["kettle", "lamp", "toaster"]


def test_a_piece_of_a_sentence_is_no_name():
    causes = "glass", "mould", "salmonella", "plastic", "nuts", "metal"
    recalls = [f"Products recalled due to {cause}" for cause in causes]
    assert not names([recalls, SUPPORT[0]])[0].endswith("due")


RUDE = [
    "Orla Penhallow was rude at the desk",
    "A rude welcome from Orla Penhallow",
    "Orla Penhallow hung up on me",
    "I felt insulted by Orla Penhallow",
    "Orla Penhallow ignored us",
]


def test_without_an_encoder_a_first_name_is_the_last_to_be_listed():
    things = "towels", "pillows", "curtains"
    texts = [f"{lead} the {thing}" for thing in things for lead in ("About", "It was")]
    texts += ["A word with Julie", "It was about Julie", "Not from Julie"]
    listed = re.split(", | and ", names([texts, SUPPORT[0]])[0].lower())
    assert sorted(listed) == sorted(things)


def test_no_level_is_named_after_a_person():
    texts, labels = RUDE + SUPPORT[0] + SUPPORT[1], np.repeat(range(3), [5, 8, 8])
    parts = np.repeat(range(4), [3, 2, 8, 8])
    themes, clusters, subclusters = describe_levels(
        texts, vectors_of(labels), np.array([0, 0, 1]), labels, parts, {}
    )
    assert "rude" in clusters[0].name.lower()
    assert not re.search("Orla|Penhallow", f"{themes} {clusters[0].name} {subclusters}")


@pytest.mark.parametrize(("like", "is_kept"), [("Sarah Whitfield", False), ("Adobe Acrobat", True)])
def test_the_encoder_tells_a_product_from_a_person(like, is_kept):
    labels = np.repeat([0, 1], [5, 8])
    vectors = np.hstack([vectors_of(labels), np.zeros((13, len(EXAMPLES)))])
    axes = np.eye(vectors.shape[1])
    known = dict(zip(EXAMPLES, axes[-len(EXAMPLES) :], strict=True))
    known["Orla Penhallow"] = 0.6 * axes[0] + 0.8 * known[like]

    def encode(phrases):
        return np.array([known.get(each, axes[2]) for each in phrases])

    name = describe_clusters(RUDE + SUPPORT[0], vectors, labels, encode=encode)[0].name
    assert (name == "Orla Penhallow") == is_kept


def test_the_encoder_picks_the_word_that_lies_near_all_of_a_cluster():
    pairs = [("cat", "dog"), ("pet", "dog"), ("cat", "pet"), ("dog", "pet")]
    texts = [f"A {one} or a {other}" for one, other in pairs] + SUPPORT[0]
    labels = np.repeat([0, 1], [4, 8])
    vectors, calls = vectors_of(labels), []

    def name_with(near):
        def encode(phrases):
            calls.append(phrases)
            return np.eye(vectors.shape[1])[[0 if each == near else -1 for each in phrases]]

        return describe_clusters(texts, vectors, labels, encode=encode)[0].name

    assert [name_with("pet"), name_with("dog")] == ["Pet", "Dog"]
    assert len(calls) == 2


@pytest.mark.parametrize(("cosine", "is_named"), [(0.9, True), (0.3, False)])
def test_a_question_names_the_texts_that_ask_it_in_other_words(cosine, is_named):
    asks = [
        "When will my parcel arrive?",
        "Is the box on its way?",
        "How soon is the delivery?",
        "Has the courier set off?",
        "Is my package coming today?",
        "Any news of the shipment?",
    ]
    labels = np.repeat([0, 1], [6, 8])
    vectors = np.hstack([vectors_of(labels), np.zeros((14, 1))])
    axes = np.eye(vectors.shape[1])
    question = cosine * axes[0] + np.sqrt(1 - cosine**2) * axes[-1]

    def encode(phrases):
        return np.array([question if "will my parcel" in each else axes[-1] for each in phrases])

    name = describe_clusters(asks + SUPPORT[0], vectors, labels, encode=encode)[0].name
    assert (name == asks[0]) == is_named


@pytest.mark.parametrize(("n_alike", "is_named"), [(1, False), (8, True)])
def test_a_question_whose_details_few_texts_share_is_no_name(n_alike, is_named):
    ask = "Can dogs travel in the cabin?"
    texts = [ask] * n_alike + [f"The {each} {n}" for each in ("dogs", "cabin") for n in range(6)]
    texts += [f"To travel {n}" for n in range(6)]
    labels = np.repeat([0, 1], [len(texts), 8])
    axes = np.eye(3)

    def encode(phrases):
        return np.array([axes[0] if "dogs travel in" in each else axes[2] for each in phrases])

    name = describe_clusters(texts + SUPPORT[0], axes[labels], labels, encode=encode)[0].name
    assert (name == ask) == is_named


def test_a_person_without_capitals_names_no_cluster_nor_subcluster():
    texts = [text for own in headlines(["orla penhallow, gala"], ["nokia lumia"]) for text in own]
    labels, parts = np.repeat([0, 1], 60), np.repeat([0, 1, 2], [30, 30, 60])
    axes = np.eye(3 + len(EXAMPLES))
    known = dict(zip(EXAMPLES, axes[3:], strict=True))
    known["orla penhallow"] = 0.6 * axes[0] + 0.8 * known["Sarah Whitfield"]

    def encode(phrases):
        return np.array([known.get(each, unit(axes[2:3] + known["music"])[0]) for each in phrases])

    _, clusters, below = describe_levels(
        texts, axes[labels], np.arange(2), labels, parts, {}, encode=encode
    )
    assert "Gala" in clusters[0].name
    assert not re.search("(?i)orla|penhallow", f"{clusters[0].name} {below}")


def test_nothing_is_encoded_where_the_user_named_every_cluster():
    labels, given = np.repeat([0, 1], 8), {0: "Access", 1: "Post"}
    found = describe_clusters(
        SUPPORT[0] + SUPPORT[1], vectors_of(labels), labels, given, encode=pytest.fail
    )
    assert [each.name for each in found] == ["Access", "Post"]


def test_a_theme_is_named_by_what_its_clusters_share():
    kinds = "pet", "car", "home"
    asks = "Get a quote for {} cover", "A quote for my {}", "Get a quote for a {}", "My {} quote"
    texts = [ask.format(kind) for kind in kinds for ask in asks] + SUPPORT[0]
    labels, themes = np.repeat(range(4), [4, 4, 4, 8]), np.array([0, 0, 0, 1])
    vectors = unit(np.hstack([vectors_of(labels), np.eye(2)[themes[labels]]]))
    above, clusters, _ = describe_levels(texts, vectors, themes, labels, labels, {})
    assert above[0] in ("Quote", "Get a quote")
    assert all(kind in each.name.lower() for kind, each in zip(kinds, clusters, strict=False))


def test_stop_words_are_read_without_importing_their_package():
    program = "import sys, ceil.naming; sys.exit('bm25s' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_names_keep_the_capitals_and_hyphens_of_the_texts():
    groups = [
        ["my iPhone froze", "is an iPhone waterproof", "the iPhone is slow"],
        ["no Wi-Fi upstairs", "the Wi-Fi drops", "is there Wi-Fi"],
    ]
    first, second = names(groups)
    assert (first.split()[0], second.split()[-1]) == ("iPhone", "Wi-Fi")


def test_a_phrasal_verb_keeps_its_particle():
    groups = [["I cannot sign in", "Sign in fails", "How to sign in"], ["Top up", "My top up"]]
    first, second, _ = names([*groups, SUPPORT[1]])
    assert ("sign in" in first.lower(), second) == (True, "Top up")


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
        assert found.keywords[0] == word
        assert word in found.name
        assert not set(found.keywords) & set(texts)


def test_a_cluster_with_no_keywords_is_named_after_a_typical_text():
    found = describe([["and so", "of it"], ["123", "45 6"], ["😀", "🎉🎉"], SUPPORT[0]])[:3]
    assert [description.name for description in found] == ["And so", "123", "😀"]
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
    st.booleans(),
)
def test_any_texts_get_distinct_names_that_can_be_written_to_a_file(texts, n_clusters, encoded):
    labels = np.arange(len(texts)) % n_clusters
    vectors = vectors_of(labels)

    def encode(phrases):
        return unit(np.random.default_rng(0).normal(size=(len(phrases), vectors.shape[1])))

    described = describe_clusters(texts, vectors, labels, encode=encode if encoded else None)
    found = [description.name for description in described]
    assert all(name.strip().encode() and len(name.split()) <= 8 for name in found)
    assert len({name.casefold() for name in found}) == len(found)


def test_descriptions_do_not_depend_on_the_hash_seed():
    groups = SUPPORT + PRODUCTS + list(UNSPACED["Chinese"].values())
    program = (
        "import json, sys, numpy as np; from ceil.naming import describe_clusters;"
        "groups = json.load(sys.stdin); texts = sum(groups, []);"
        "labels = np.repeat(range(len(groups)), [len(group) for group in groups]);"
        "vectors = np.hstack([np.eye(len(groups))[labels], 0.5 * np.eye(len(texts))]);"
        "from ceil.base.neighbours import unit;"
        "print(ascii(describe_clusters(texts, unit(vectors), labels)))"
    )
    for seed in "1", "2":
        printed = subprocess.check_output(
            [sys.executable, "-c", program],
            input=json.dumps(groups),
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        )
        assert printed.strip() == ascii(describe(groups))


@pytest.mark.filterwarnings("error")
def test_a_phrase_that_two_groups_spell_differently_is_judged_in_both():
    plural = [f"{w} are the top ups of my {x}" for w in ("Where", "What") for x in ("card", "bank")]
    single = [f"{w} is the top-up of my {x}" for w in ("Where", "What") for x in ("car", "bike")]
    parts = np.repeat([0, 1], [8, 6])
    texts = [*plural, *(f"{text} account" for text in plural), *single, *single[:2]]
    names = describe_levels(texts, np.eye(2)[parts], parts * 0, parts * 0, parts, {})[2]
    assert len(set(names)) == 2

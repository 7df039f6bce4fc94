"""All the texts as one array of tokens, so that phrases can be counted without a Python loop."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np
import regex
from scipy import sparse

from ceil.naming.language import UNSPACED, Language, detect_language
from ceil.text.words import SPACED_LETTER, split_words

# One written character, with the Thai and Lao vowels that cannot stand apart from it.
_CHARACTER = regex.compile(r"[เ-ไເ-ໄ]?\X[ะาๆະາ]*")
_UNSPACED_GRAMMAR = regex.compile(r"[\p{Hiragana}的了吗嗎呢吧啊呀我你您他她们們是在和很也都这這那]")
#: The words of `split_words` in an ASCII text, whatever their case.
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+(?:'[A-Za-z0-9]+)*(?:\+\+|#)?)")
_TITLE_CASE = regex.compile(r"\b\w*\p{Ll}\w*|\b\w\b")
# What stands for a name or a number that was taken out. It counts as a number.
_PLACEHOLDER = regex.compile(
    r"\b[Xx]{2,}\b|\{\{?[\w ]+\}\}?|<[A-Z_\d]+>|(?<=\[)[A-Z_\d ]+(?=\])|(?i:\bredacted\b)"
)
_MAY_BE_MASKED = re.compile(r"xx|[{<\[]|redacted")
# An e-mail address or a handle, whose words are someone's name. It takes every run, with "@" or
# without, and so reads no character many times.
_ADDRESS = regex.compile(
    rf"(?:{SPACED_LETTER}|[_.+%'-])*+(?P<at>[@＠](?:{SPACED_LETTER}|[_-]|\.\b)++)?", regex.V1
)
# Left by someone who turned every "i" into "I".
_REPLACED_I = regex.compile(r"\p{Ll}I")
_HYPHENS = frozenset({"-", "‐", "."})
_JOINERS = _HYPHENS | {"", " ", "  ", "\xa0", "/", "_", "&", " & ", " ."}
# "Top up", "log out" and "sign in" are not whole without their particle.
_PARTICLES = frozenset({"up", "out", "off"})
_TAKES_IN = regex.compile(r"(?:sign|log|check|opt)(?:s|g?ed|g?ing)?")
# What follows these would say the opposite on its own: "sin gluten" is not about "gluten".
_WITHOUT = frozenset({"sans", "sem", "senza", "sin", "ohne", "uden", "utan", "zonder", "без"})
# One of these may stand inside a noun phrase: "proof of insurance".
_LINKS = _WITHOUT | {"of", "de", "del", "di", "du", "da", "con"}
# With no tagger, a word's neighbours tell a noun from a verb or an adjective.
_ARTICLES = frozenset(
    "a an the my our your his her their any el la los las un una mi mis le les une mon ma mes il "
    "lo um uma meu minha het een mijn".split()
)
_PREPOSITIONS = frozenset("of for about with from in on at de del du des di da do con sin".split())
_TITLES = frozenset("mr mrs ms miss dr prof sr sra mme".split())
_BEFORE_OTHERS = frozenset(
    "to i we you u they he she it is are was were be been being am very so not t can will me "
    "je j nous se yo eu ik أن لم هل لقد".split()
)
_ASKS = frozenset("do does did can could will would should".split())
_QUESTION_WORDS = frozenset("what when where why how long".split())
# Participles, times, adverbs and words that need more: "meetings scheduled", "sent today", "due".
_NEVER_A_SUBJECT = regex.compile(
    r"\w{2,}[^e]ed|(?:to|yester)day|tomorrow|pm|due|(?:un)?able"
    r"|\w{3,}(?:ical|ous|ful|ally|[^abfilop]ly)|sent|given|taken|made|told|seen|done|paid"
)
# What cannot be spoken as a word: "nfl", "tv".
_INITIALS = regex.compile(r"[b-df-hj-np-tv-xz]{2,4}|[a-z]{2}")
_LONGEST_TEXT = 1000
_LONGEST_WORD = 30
_MOST_SKIPPED = 2
_SPELLINGS_READ = 40


@dataclass(frozen=True)
class Tokens:
    """Words, or single characters of scripts without spaces. Each array has one item a token.

    Stop words and numbers are left out, so "activate my card" and "activated the card" are the
    same two tokens.
    """

    sources: list[str]
    language: Language
    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    word: np.ndarray
    stem: np.ndarray
    """Equal for inflections of one word."""
    continues: np.ndarray
    """Whether a phrase may run from the token before into this one."""
    skipped: np.ndarray
    """The number of stop words since the token before."""
    content: np.ndarray
    """False for a stop word kept as part of a compound: "e-mail", "top up"."""
    opens: np.ndarray
    """Whether a phrase may start here."""
    closes: np.ndarray
    """Whether a phrase may end here."""
    linked: np.ndarray
    """Whether a noun phrase may run into this token: "credit card", "proof of insurance"."""
    noun: np.ndarray
    """From 0 to 1, how surely its word is a noun."""
    verb: np.ndarray
    """From 0 to 1, how surely its word is a verb."""
    vague: np.ndarray
    unspaced: np.ndarray
    proper: np.ndarray
    """Whether its capital marks a proper noun."""
    personal: np.ndarray
    """Whether its word is written like a part of a person's full name."""
    sentence_case: np.ndarray
    """Whether its capital only marks the start of a sentence."""
    is_uncased: bool
    """Whether the texts have next to no capitals."""
    in_sentences: bool
    """False for titles, and for texts that have lost their stop words."""
    _spelt: dict[int, str] = field(default_factory=dict, repr=False)

    @property
    def is_stripped(self) -> bool:
        """Whether the texts have lost both their capitals and their stop words."""
        return self.is_uncased and not self.in_sentences

    def spelling(self, first: np.ndarray, length: int) -> str:
        """The commonest way of writing the phrases that begin at tokens `first`."""
        written = []
        for token in first[:_SPELLINGS_READ].tolist():
            source = self.sources[self.text[token]]
            phrase = source[self.start[token] : self.end[token + length - 1]]
            if self.sentence_case[token] and phrase[0] != "İ":
                phrase = phrase[0].lower() + phrase[1:]
            written.append(phrase)
        times = Counter(map(str.lower, written))
        commonest = min(times, key=lambda phrase: (-times[phrase], len(phrase)))
        cased = Counter(phrase for phrase in written if phrase.lower() == commonest)
        best = max(cased, key=lambda phrase: cased[phrase] * _case_weight(phrase))
        return " ".join(best.split())

    def respelt(self, row: int, start: int, end: int) -> str:
        """A part of a text, with the capitals that other texts give its words."""
        source = self.sources[row]
        parts: list[str] = []
        order, bounds = self._uses
        # "IT" and "US" are no stop words, unless the whole text shouts.
        lowered = lower if source.isupper() else partial(_TITLE_CASE.sub, lambda m: lower(m[0]))
        for token in range(*np.searchsorted(self.text, [row, row + 1])):
            if start <= self.start[token] < end and not self.unspaced[token]:
                if (word := self.word[token]) not in self._spelt:
                    self._spelt[word] = self.spelling(order[bounds[word] : bounds[word + 1]], 1)
                parts += lowered(source[start : self.start[token]]), self._spelt[word]
                start = self.end[token]
        name = " ".join("".join([*parts, lowered(source[start:end])]).split())
        return regex.sub(r"\bi\b", "I", name) if self.language.code == "en" else name

    def as_heading(self, phrase: str) -> str:
        """An English noun phrase with the capitals that a slide would give it: "Nokia Lumia"."""
        # Nothing tells which words of a headline are proper nouns. Title case suits all.
        is_title = self.language.code == "en" and not self.in_sentences
        return " ".join(_titled(w, self.language) if is_title else w for w in phrase.split())

    @cached_property
    def _uses(self) -> tuple[np.ndarray, np.ndarray]:
        """The tokens in the order of their words, and where each word's begin."""
        return np.argsort(self.word, kind="stable"), np.append(0, np.bincount(self.word).cumsum())


@dataclass(frozen=True)
class _Words:
    """Every word of the texts in order, stop words and numbers too, as an item of each array."""

    vocabulary: list[str]
    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    word: np.ndarray
    """Its place in the vocabulary."""
    joined: np.ndarray
    """Whether no more than a space, a hyphen or the like stands before it."""
    hyphened: np.ndarray
    capital: np.ndarray

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """Which words pass a test. It runs once for each word of the vocabulary."""
        return np.fromiter(map(test, self.vocabulary), bool, len(self.vocabulary))[self.word]

    def among(self, listed: Container[str]) -> np.ndarray:
        return self.where(listed.__contains__)

    def after(self, listed: Container[str]) -> np.ndarray:
        """Which words are joined to one of the listed before them."""
        return self.joined & _previous(self.among(listed))

    def times(self, marked: np.ndarray) -> np.ndarray:
        """For each word, how many of its uses in all the texts are marked."""
        return np.bincount(self.word, marked, len(self.vocabulary))[self.word]


@dataclass(frozen=True)
class _Kinds:
    """What each of `_Words` is, wherever it stands."""

    lettered: np.ndarray
    stop: np.ndarray
    unspaced: np.ndarray
    grammar: np.ndarray
    """The stop words of scripts without spaces."""

    @cached_property
    def content(self) -> np.ndarray:
        return self.lettered & ~self.stop & ~self.grammar


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split texts, and mark what each token may do in a phrase."""
    sources = list(map(_source, texts))
    words = _scan(sources)
    language = _language(words, len(texts))
    kinds = _kinds(words, language)
    opens, closes = _opens(words, kinds), _closes(words, kinds, language)
    noun, verb = _noun_and_verb(words, kinds, language)
    proper, sentence_case = _capitals(words, kinds, language)
    vague = words.where(lambda word: word in language.vague or len(word) == 1) & ~kinds.unspaced
    kept = np.flatnonzero(opens | closes)
    skipped = np.diff(kept, prepend=-1) - 1
    same_clause = np.diff(_clauses(words, kinds, language)[kept], prepend=-1) == 0
    mostly_unspaced = 2 * kinds.unspaced.sum() > len(words.word)
    return Tokens(
        sources=sources,
        language=replace(language, codes=["zh", *language.codes]) if mostly_unspaced else language,
        text=words.text[kept],
        start=words.start[kept],
        end=words.end[kept],
        word=words.word[kept],
        stem=np.unique(_stems(words, language)[kept], return_inverse=True)[1],
        continues=same_clause & (skipped <= _MOST_SKIPPED),
        skipped=skipped,
        content=kinds.content[kept],
        opens=opens[kept],
        closes=closes[kept],
        linked=_linked(words, language, kept, skipped),
        noun=noun[kept],
        verb=verb[kept],
        vague=vague[kept],
        unspaced=kinds.unspaced[kept],
        proper=proper[kept],
        personal=_personal(words, kinds, proper)[kept],
        sentence_case=sentence_case[kept],
        is_uncased=words.capital.sum() < 0.02 * len(texts) and len(texts) > 100,
        in_sentences=_in_sentences(kinds),
    )


def _source(text: str) -> str:
    """The start of a text, with a number for each address and placeholder."""
    # Addresses go before the last cut, which could leave a user name without its "@".
    text = unicodedata.normalize("NFC", text[: 2 * _LONGEST_TEXT])
    if "@" in text or "＠" in text:
        text = _ADDRESS.sub(lambda found: "000" if found["at"] else found[0], text)
    text = text[:_LONGEST_TEXT]
    return _PLACEHOLDER.sub("000", text) if _MAY_BE_MASKED.search(text.lower()) else text


def _previous(marked: np.ndarray) -> np.ndarray:
    """For each word, the mark of the word before it."""
    return np.roll(marked, 1)


def _next(marked: np.ndarray) -> np.ndarray:
    return np.roll(marked, -1)


def _language(words: _Words, n_texts: int) -> Language:
    uses = np.ones(len(words.word), np.int16), (words.text, words.word)
    counts = sparse.csr_array(uses, shape=(n_texts, len(words.vocabulary)))
    return detect_language(words.vocabulary, counts.sign())


def _kinds(words: _Words, language: Language) -> _Kinds:
    return _Kinds(
        lettered=words.where(lambda word: any(map(str.isalpha, word))),
        stop=words.where(language.is_stop),
        unspaced=words.where(UNSPACED.match),
        grammar=words.where(_UNSPACED_GRAMMAR.match),
    )


def _in_sentences(kinds: _Kinds) -> bool:
    return bool(4 * (kinds.stop | kinds.unspaced).sum() > kinds.lettered.sum())


def _stems(words: _Words, language: Language) -> np.ndarray:
    """A number for each word's stem."""
    numbers: dict[str, int] = {}
    stems = [numbers.setdefault(stem, len(numbers)) for stem in language.stems(words.vocabulary)]
    return np.array(stems, np.int64)[words.word]


def _opens(words: _Words, kinds: _Kinds) -> np.ndarray:
    """Where a phrase may start: at a content word, or at the "e" of "e-mail"."""
    opens = kinds.content | (kinds.stop & _next(words.hyphened & kinds.content))
    negated = words.joined & _previous(kinds.stop & words.among(_WITHOUT))
    ends_a_number = words.hyphened & ~_previous(kinds.lettered)  # "35-jährige"
    return opens & ~negated & ~ends_a_number


def _closes(words: _Words, kinds: _Kinds, language: Language) -> np.ndarray:
    """Where a phrase may end: at a content word, or at the stop word of "add-on" or "top up"."""
    particle = words.among({"in"}) & _previous(words.where(_TAKES_IN.fullmatch))
    if language.code == "en":
        particle |= words.among(_PARTICLES)
    attached = (kinds.stop & words.hyphened) | (particle & words.joined)
    return kinds.content | (attached & _previous(kinds.content))


def _clauses(words: _Words, kinds: _Kinds, language: Language) -> np.ndarray:
    """The number of each word's clause, which no phrase leaves."""
    goes_on = words.joined & kinds.lettered & ~kinds.grammar
    # A phrase stays in one kind of script, and a space in Thai or Chinese ends a clause.
    goes_on &= kinds.unspaced == _previous(kinds.unspaced)
    goes_on &= ~kinds.unspaced | (words.start == _previous(words.end))
    if language.code == "en":
        goes_on &= ~words.among({"i"})
    return np.cumsum(~goes_on)


def _linked(words: _Words, language: Language, kept: np.ndarray, skipped: np.ndarray) -> np.ndarray:
    """Which of the `kept` words a noun phrase may run into."""
    adjacent = skipped == 0
    if language.code == "de":
        # An adjective's ending suits its own sentence only: "Europäischen Gerichtshof".
        declined = _previous(words.where(lambda word: word[-1] in "emn")) & ~words.hyphened
        adjacent &= ~declined[kept]
    return adjacent | (words.after(_LINKS)[kept] & (skipped == 1))


def _capitals(words: _Words, kinds: _Kinds, language: Language) -> tuple[np.ndarray, np.ndarray]:
    """Which words are proper nouns, and which have a capital only to start a sentence."""
    inside = words.joined & kinds.content
    capital_inside = words.capital & inside
    usually = words.times(capital_inside) > 0.6 * words.times(inside)
    # Capitals inside a sentence mark proper nouns, unless titles or German put them everywhere.
    telling = language.code != "de" and capital_inside.sum() < 0.6 * inside.sum()
    return (usually | capital_inside) & telling, words.capital & ~words.joined & ~usually & telling


def _personal(words: _Words, kinds: _Kinds, proper: np.ndarray) -> np.ndarray:
    """Which words always have a capital, and mostly stand beside another such, or after a title.

    Things and places are spared if they ever follow an article or "in": "my American Express".
    """
    named = kinds.content & (words.times(~words.capital) == 0)
    second = named & proper & words.joined & _previous(named)
    thing = words.after(_ARTICLES | {"in"})
    thing |= second & _previous(thing)
    in_full = 2 * words.times(second | _next(second)) > words.times(named)
    titled = proper & _previous(words.among(_TITLES))
    return named & (in_full & (words.times(thing) == 0) | (words.times(titled) > 0))


def _runs(words: _Words, kinds: _Kinds) -> tuple[np.ndarray, np.ndarray]:
    """Which words go on a run of content words, and where each word's run starts."""
    inner = words.joined & kinds.content & _previous(kinds.content)
    return inner, np.flatnonzero(~inner)[np.cumsum(~inner) - 1]


def _noun_and_verb(
    words: _Words, kinds: _Kinds, language: Language
) -> tuple[np.ndarray, np.ndarray]:
    """From 0 to 1, how surely each word is a noun, and a verb, by all of its uses."""
    inner, start_of_run = _runs(words, kinds)
    opened = words.after(_ARTICLES | _PREPOSITIONS)[start_of_run]
    as_noun, as_verb = _uses_as_noun_and_verb(words, kinds, language, inner, opened)
    n_nouns, n_verbs, n_unclear = map(words.times, (as_noun, as_verb, ~as_noun & ~as_verb))
    noun = (n_nouns + 0.3 * n_unclear + 0.5) / (n_nouns + 0.6 * n_unclear + 3 * n_verbs + 1)
    if language.code == "en" and _in_sentences(kinds):
        # What nearly always has a word after it describes that word: "coronary", "annual".
        ends = words.times(~_next(inner) | words.capital)
        noun[ends + 1 < 0.15 * words.times(kinds.lettered)] = 0.1
    # Where no articles speak for a noun, one stray "will" must not make it a verb.
    n_others = words.times(opened | as_noun) + 0.05 * n_unclear * (not _in_sentences(kinds))
    verb = (n_verbs + 0.5) / (n_verbs + n_others + 1)
    return noun, verb


def _uses_as_noun_and_verb(
    words: _Words, kinds: _Kinds, language: Language, inner: np.ndarray, opened: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which words look like a noun where they stand, and which like a verb or an adjective."""
    if language.code == "de":
        as_verb = ~words.capital | _next(words.capital & inner & ~words.hyphened)
        return words.joined & ~as_verb, as_verb
    # A noun ends an opened run, and a verb comes before an article.
    as_noun = opened & ~_next(inner)
    as_noun |= kinds.unspaced | words.where(lambda word: word.startswith("ال"))
    as_verb = _next(words.joined & words.among(_ARTICLES)) & ~opened
    as_verb |= words.after(_BEFORE_OTHERS)
    if language.code == "ar":
        # "And", "to" and "with" are prefixes, and no name starts with one.
        known = set(words.vocabulary)
        return as_noun, as_verb | words.where(lambda word: word[0] in "ولب" and word[1:] in known)
    if language.code == "en":
        never = words.where(_NEVER_A_SUBJECT.fullmatch)
        # A question's verb follows its subject: "how long does milk last".
        asks = words.among(_ASKS) & (~words.joined | words.after(_QUESTION_WORDS))
        as_verb |= _previous(_previous(asks)) & inner & ~_next(inner)
        return as_noun & ~never, as_verb | never
    return as_noun | ((words.start == 0) & ~as_verb), as_verb


def _titled(word: str, language: Language) -> str:
    if language.is_stop(word) or not word.islower():
        return word
    return word.upper() if _INITIALS.fullmatch(word) else word[0].upper() + word[1:]


def lower(text: str) -> str:
    """Lower case of the same length: "İ" alone would become two characters."""
    return text.replace("İ", "i").lower()


def _case_weight(phrase: str) -> float:
    """Many people skip capitals, so "Apple Pay" needs few votes. Some shout, in longer words."""
    if _REPLACED_I.search(phrase):
        return 0.1
    return 1 if phrase.islower() else 0.2 if phrase.isupper() and len(phrase) > 3 else 1.9


def _scan(sources: Sequence[str]) -> _Words:
    pieces = [_ASCII_WORD.split(each)[:-1] if each.isascii() else _pieces(each) for each in sources]
    flat, counts = list(chain.from_iterable(pieces)), np.array([*map(len, pieces)], int) // 2
    text = np.repeat(np.arange(len(sources)), counts)
    # Places in all the texts end to end, less the place where a word's own text starts.
    places = np.append(0, np.fromiter(map(len, flat), np.int64, len(flat)).cumsum())
    first = (counts.cumsum() - counts)[text]
    start, end = places[1::2] - places[2 * first], places[2::2] - places[2 * first]

    # Each gap and each spelling is looked at once, however often it occurs.
    (gaps, gap), (spellings, spelling) = _numbered(flat[::2]), _numbered(flat[1::2])
    vocabulary, word = _numbered([*map(lower, spellings)])
    capital = np.array([each[0].isupper() and each[1:].islower() for each in spellings], bool)
    fits = end - start <= _LONGEST_WORD
    follows = (np.arange(len(text)) > first) & _previous(fits)
    joined = np.array([each in _JOINERS for each in gaps], bool)[gap] & follows
    hyphened = np.array([each in _HYPHENS for each in gaps], bool)[gap] & follows
    columns = text, start, end, word[spelling], joined, hyphened, capital[spelling]
    return _Words(vocabulary, *(column[fits] for column in columns))


def _numbered(items: list[str]) -> tuple[list[str], np.ndarray]:
    """The distinct items in the order in which they come, and each item's place among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), np.fromiter(map(places.__getitem__, items), np.int64, len(items))


def _pieces(source: str) -> list[str]:
    """By turns, what stands before a word, and the word."""
    pieces: list[str] = []
    lowered, end = lower(source), 0
    for word in _split(lowered):
        if (start := lowered.find(word, end)) >= 0:
            pieces += source[end:start], source[start : (end := start + len(word))]
    return pieces


def _split(text: str) -> Iterator[str]:
    for position, piece in enumerate([text] if text.isascii() else UNSPACED.split(text)):
        yield from _CHARACTER.findall(piece) if position % 2 else split_words(piece)

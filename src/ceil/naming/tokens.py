"""All the texts as one array of tokens, so that phrases can be counted without a Python loop."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import regex
from scipy import sparse

from ceil.naming.language import UNSPACED, Language, detect_language
from ceil.text.words import split_words

# One written character, with the Thai and Lao vowels that cannot stand apart from it.
_CHARACTER = regex.compile(r"[เ-ไເ-ໄ]?\X[ะาๆະາ]*")
_UNSPACED_GRAMMAR = regex.compile(r"[\p{Hiragana}的了吗嗎呢吧啊呀我你您他她们們是在和很也都这這那]")
_TITLE_CASE = regex.compile(r"\b\w*\p{Ll}\w*|\b\w\b")
# What stands for a name or a number that was taken out. It counts as a number.
_PLACEHOLDER = regex.compile(
    r"\b[Xx]{2,}\b|\{\{?[\w ]+\}\}?|<[A-Z_\d]+>|(?<=\[)[A-Z_\d ]+(?=\])|(?i:\bredacted\b)"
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
# With no tagger, a word's neighbours tell a noun from a verb or an adjective.
_ARTICLES = frozenset(
    "a an the my our your his her their any el la los las un una mi mis le les une mon ma mes il "
    "lo um uma meu minha het een mijn".split()
)
_PREPOSITIONS = frozenset("of for about with from in on at de del du des di da do con sin".split())
_BEFORE_OTHERS = frozenset(
    "to i we you u they he she it is are was were be been being am very so not t can will me "
    "je j nous se yo eu ik أن لم هل لقد".split()
)
# Participles and times: "meetings scheduled", "sent Monday".
_NEVER_A_SUBJECT = regex.compile(
    r"\w{2,}[^e]ed|(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|pm"
)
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
    sentence_case: np.ndarray
    """Whether its capital only marks the start of a sentence."""
    _spelt: dict[int, str] = field(default_factory=dict, repr=False)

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

    @cached_property
    def _uses(self) -> tuple[np.ndarray, np.ndarray]:
        """The tokens in the order of their words, and where each word's begin."""
        return np.argsort(self.word, kind="stable"), np.append(0, np.bincount(self.word).cumsum())


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split texts, and mark what each token may do in a phrase."""
    sources = [unicodedata.normalize("NFC", text[:_LONGEST_TEXT]) for text in texts]
    sources = [_PLACEHOLDER.sub("000", source) for source in sources]
    vocabulary, (text, start, end, words, *flags) = _scan(sources)
    joined, hyphened, capital = (flag.astype(bool) for flag in flags)
    shape = len(texts), len(vocabulary)
    presence = sparse.csr_array((np.ones(len(words), np.int16), (text, words)), shape=shape).sign()
    language = detect_language(vocabulary, presence)
    stems: dict[str, int] = {}
    stem = np.array([stems.setdefault(s, len(stems)) for s in language.stems(vocabulary)], np.int64)

    def each_token(by_word: list[bool]) -> np.ndarray:
        return np.array(by_word, dtype=bool)[words]

    unspaced = each_token([bool(UNSPACED.match(word)) for word in vocabulary])
    grammar = each_token([bool(_UNSPACED_GRAMMAR.match(word)) for word in vocabulary])
    lettered = each_token([any(map(str.isalpha, word)) for word in vocabulary])
    stop = each_token([language.is_stop(word) for word in vocabulary])
    particle = each_token([language.code == "en" and word in _PARTICLES for word in vocabulary])
    takes_in = each_token([bool(_TAKES_IN.fullmatch(word)) for word in vocabulary])
    particle |= each_token([word == "in" for word in vocabulary]) & np.roll(takes_in, 1)
    vague = each_token([word in language.vague or len(word) == 1 for word in vocabulary])
    content = lettered & ~stop & ~grammar
    opens = content | (stop & np.roll(hyphened & content, -1))
    opens &= ~(joined & np.roll(stop & each_token([word in _WITHOUT for word in vocabulary]), 1))
    opens &= ~(hyphened & ~np.roll(lettered, 1))  # "35-jährige"
    closes = content | (((stop & hyphened) | (particle & joined)) & np.roll(content, 1))

    # Capitals inside a sentence mark proper nouns, unless titles or German put them everywhere.
    inside = joined & content
    capitals = np.bincount(words[inside], capital[inside], len(vocabulary))
    usually = (capitals > 0.6 * np.bincount(words[inside], minlength=len(vocabulary)))[words]
    telling = language.code != "de" and capitals.sum() < 0.6 * inside.sum()

    # A phrase stays in one kind of script, and a space in Thai or Chinese ends a clause.
    joined_up = joined & lettered & ~grammar & (unspaced == np.roll(unspaced, 1))
    joined_up &= ~each_token([language.code == "en" and word == "i" for word in vocabulary])
    joined_up &= ~unspaced | (start == np.roll(end, 1))
    kept = np.flatnonzero(opens | closes)
    clause = np.cumsum(~joined_up)[kept]
    skipped = np.diff(kept, prepend=-1) - 1

    def after(listed: frozenset[str]) -> np.ndarray:
        return joined & np.roll(each_token([word in listed for word in vocabulary]), 1)

    def times(marked: np.ndarray) -> np.ndarray:
        return np.bincount(words, marked, len(vocabulary))

    # A noun ends a run of content words that an article or a preposition opens.
    inner = joined & content & np.roll(content, 1)
    opened = after(_ARTICLES | _PREPOSITIONS)[np.flatnonzero(~inner)][np.cumsum(~inner) - 1]
    as_noun = opened & ~np.roll(inner, -1)
    as_noun |= unspaced | each_token([word.startswith("ال") for word in vocabulary])
    as_verb = np.roll(joined & each_token([word in _ARTICLES for word in vocabulary]), -1)
    as_verb = (as_verb & ~opened) | after(_BEFORE_OTHERS)
    if language.code == "de":
        as_verb = ~capital | np.roll(capital & inner & ~hyphened, -1)
        as_noun = joined & ~as_verb
    elif language.code == "ar":
        # "And", "to" and "with" are prefixes, and no name starts with one.
        known = set(vocabulary)
        as_verb |= each_token([word[0] in "ولب" and word[1:] in known for word in vocabulary])
    elif language.code == "en":
        never = each_token([bool(_NEVER_A_SUBJECT.fullmatch(word)) for word in vocabulary])
        as_noun, as_verb = as_noun & ~never, as_verb | never
    else:
        as_noun |= (start == 0) & ~as_verb
    n_nouns, n_verbs, n_unclear = map(times, (as_noun, as_verb, ~as_noun & ~as_verb))
    noun = (n_nouns + 0.3 * n_unclear + 0.5) / (n_nouns + 0.6 * n_unclear + 3 * n_verbs + 1)
    verb = (n_verbs + 0.5) / (n_verbs + times(opened | as_noun) + 1)
    of = after(_WITHOUT | {"of", "de", "del", "di", "du", "da", "con"})[kept] & (skipped == 1)
    # A German adjective's ending suits its own sentence only: "Europäischen Gerichtshof".
    declined = each_token([language.code == "de" and word[-1] in "emn" for word in vocabulary])
    declined = np.roll(declined, 1) & ~hyphened
    mostly_unspaced = 2 * unspaced.sum() > len(words)
    return Tokens(
        sources=sources,
        language=replace(language, codes=["zh", *language.codes]) if mostly_unspaced else language,
        linked=((skipped == 0) & ~declined[kept]) | of,
        noun=noun[words[kept]],
        verb=verb[words[kept]],
        text=text[kept],
        start=start[kept],
        end=end[kept],
        word=words[kept],
        stem=np.unique(stem[words[kept]], return_inverse=True)[1],
        continues=(np.diff(clause, prepend=-1) == 0) & (skipped <= _MOST_SKIPPED),
        skipped=skipped,
        content=content[kept],
        opens=opens[kept],
        closes=closes[kept],
        vague=(vague & ~unspaced)[kept],
        unspaced=unspaced[kept],
        proper=((usually | (capital & inside)) & telling)[kept],
        sentence_case=(capital & ~joined & ~usually & telling)[kept],
    )


def lower(text: str) -> str:
    """Lower case of the same length: "İ" alone would become two characters."""
    return text.replace("İ", "i").lower()


def _case_weight(phrase: str) -> float:
    """Many people skip capitals, so "Apple Pay" needs few votes. Some shout, in longer words."""
    if _REPLACED_I.search(phrase):
        return 0.1
    return 1 if phrase.islower() else 0.2 if phrase.isupper() and len(phrase) > 3 else 1.9


def _scan(sources: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The vocabulary, and rows of: text, start, end, word, joined, hyphened, capitalised."""
    index: dict[str, int] = {}
    rows: list[int] = []
    for number, source in enumerate(sources):
        lowered, end = lower(source), 0
        for word in _split(lowered):
            start = lowered.find(word, end)
            if start < 0 or len(word) > _LONGEST_WORD:
                continue
            gap = lowered[end:start] if end else None
            end = start + len(word)
            capital = source[start].isupper() and source[start + 1 : end].islower()
            column = index.setdefault(word, len(index))
            rows += number, start, end, column, gap in _JOINERS, gap in _HYPHENS, capital
    return list(index), np.array(rows, dtype=np.int64).reshape(-1, 7).T


def _split(text: str) -> Iterator[str]:
    for position, piece in enumerate([text] if text.isascii() else UNSPACED.split(text)):
        yield from _CHARACTER.findall(piece) if position % 2 else split_words(piece)

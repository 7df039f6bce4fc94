"""Tells a sentence that many writers mean from one that only wraps their texts.

No count can: "I want to close my account" may end as many texts, on as many subjects, as "Sent from
my phone". But wrappers are of a few kinds, and what people say is of any. So shared wording is a
statement unless it shows itself as a courtesy, a notice, a label, a name or part of a template.
"""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache

from ceil.text import formulas
from ceil.text.segments import Segment
from ceil.text.tokens import NUMBER, is_capital, is_word, n_words

# Wording on this share of the texts tells none from another. With no writer's voice in it, a line
# of its own or a question above the text needs less.
_NEARLY_ALL, _MANY = 0.9, 0.3
# The parts of one template share this much of their texts.
_TOGETHER = 0.8
# This many words in a row, below the text and with no writer's voice, are a footer in any language.
_FOOTER_WORDS = 20
# A key is spared if this share of its segments are statements. No more than `_JUDGED` are read.
_DOUBT, _JUDGED = 0.3, 40
_SHORT = 3
_FULL_STOPS, _QUESTION_MARKS, _COMMAS = map(frozenset, (".!…。！।", "?？؟", ",，،、"))
_LABEL = re.compile(r"^\s*[\[{<【]|([\]>}】]|[*=#_~]{2})\s*$")
_POSTSCRIPT = re.compile(r"P\.? ?S\b")
_TICK_BOX = re.compile(r"\[[ xX]\]\s*$")


class Statements:
    """`split` has each text's segments, and `bodies` the one that seems most its own."""

    def __init__(
        self, split: Sequence[list[Segment]], bodies: Sequence[Segment], least: float
    ) -> None:
        self._split, self._bodies, self._least = split, bodies, least
        self._rows: dict[int, set[int]] = defaultdict(set)
        for row, segments in enumerate(split):
            for segment in segments:
                self._rows[segment.keys[0]].add(row)
        self._plain_words = {word for body in bodies for word in body.words if word.islower()}
        self._is_courtesy = cache(formulas.is_courtesy)

    def among(self, places: list[tuple[int, Segment]]) -> bool:
        """Whether these segments, each given with its text's row, hold statements."""
        rows, wordings = {row for row, _ in places}, {part.keys[0] for _, part in places}
        if len(wordings) == 1 and len(rows) >= _NEARLY_ALL * len(self._split):
            return False
        varies = 2 * len(wordings) > len(rows)
        judged = places[:_JUDGED]
        doubts = sum(not self._wraps(row, part, rows, varies) for row, part in judged)
        # A statement that is common itself must not go with the names that share its place.
        common = {part.keys[0]: (row, part) for row, part in places if self._is_common(part)}
        return doubts >= _DOUBT * len(judged) or (
            len(wordings) > 1
            and not all(self._wraps(row, part, rows, False) for row, part in common.values())
        )

    def _is_common(self, segment: Segment) -> bool:
        return len(self._rows[segment.keys[0]]) >= self._least

    def _wraps(self, row: int, segment: Segment, rows: Set[int], varies: bool) -> bool:
        """`rows` are the texts with its key, and `varies` says whether their wording differs."""
        if not any(map(is_word, segment.words)) or self._is_courtesy(segment.text):
            return True
        segments = self._split[row]
        company = [part for part in segments if _together(self._rows[part.keys[0]], rows)]
        at, body = segments.index(segment), segments.index(self._bodies[row])
        place = _Place(segments, at, body, company, self._sentence(segments, at, company))
        text = _joined(place.sentence)
        if text.startswith("#") or _TICK_BOX.search(place.before):
            return True
        if _is_label(segment):
            return place.in_form or not formulas.has_grievance(text)
        if formulas.has_voice(text):
            in_notice = len(text.split()) > _FOOTER_WORDS and formulas.is_notice(text)
            return in_notice or (
                place.in_form and place.signed and not formulas.has_grievance(text)
            )
        if place.before.rstrip().endswith((":", "：")) and formulas.asks_for_reason(place.before):
            return False
        named = varies and len(segment.keys) > 1 and any(map(is_capital, segment.words[1:]))
        if named or place.in_form or place.signed or place.has_slot or place.in_footer:
            return True
        mark = text.rstrip(' \n"”)-–—|')[-1:]
        set_apart = place.off_the_body_line or (mark in _QUESTION_MARKS and at < body)
        if set_apart and not varies and len(rows) >= _MANY * len(self._split):
            return True
        if _is_name(place.sentence):
            if place.before.rstrip()[-1:] not in _FULL_STOPS and self._is_courtesy(place.before):
                return True
            if not varies and self._plain_words.issuperset(map(str.lower, segment.words)):
                return False  # "Lost Parcel"
        if mark in _FULL_STOPS or mark in _QUESTION_MARKS:
            return _is_initial(segment)
        return place.is_heading(varies)

    def _sentence(self, segments: list[Segment], at: int, company: list[Segment]) -> list[Segment]:
        """The segment at `at`, with the clauses that always come in one sentence with it."""

        def joins(left: int, other: int) -> bool:
            if not (0 <= other < len(segments) and segments[other] in company):
                return False
            end = segments[left].end
            return (not end or end in _COMMAS) and not self._is_courtesy(segments[other].text)

        first = last = at
        while joins(first - 1, first - 1):
            first -= 1
        while joins(last, last + 1):
            last += 1
        return segments[first : last + 1]


@dataclass(frozen=True)
class _Place:
    """Where a shared segment stands in one text."""

    segments: list[Segment]
    #: Its index, and that of the text's body.
    at: int
    body: int
    #: The segments that come with it, and not without it.
    company: list[Segment]
    sentence: list[Segment]

    @property
    def before(self) -> str:
        return self.segments[self.at - 1].text if self.at else ""

    @property
    def off_the_body_line(self) -> bool:
        return "\n" in _joined(self.segments[slice(*sorted((self.at, self.body)))])

    @property
    def in_form(self) -> bool:
        return any(_is_label(part) for part in self.company if part != self.segments[self.at])

    @property
    def signed(self) -> bool:
        """Whether a line with a name lies between the body and it."""
        between = range(self.body + 1, self.at)
        lines = [self.segments[i] for i in between if self._starts_line(i)]
        return any(_is_name([line]) and not _POSTSCRIPT.match(line.text) for line in lines)

    @property
    def has_slot(self) -> bool:
        """Whether it breaks off before a name or a number, as "Reviewed in" does, or is that."""
        value = sum(map(str.islower, self.segments[self.at].words)) < 2
        after = self.segments.index(self.sentence[-1]) + 1
        return self._fills_slot(after) or (value and self._fills_slot(self.at))

    def _fills_slot(self, at: int) -> bool:
        if at in (0, self.body, self.body + 1, len(self.segments)):
            return False
        end, first = self.segments[at - 1].end, [*self.segments[at].words, " "][0]
        return end in ("", ",") if first == NUMBER else not end and is_capital(first)

    @property
    def in_footer(self) -> bool:
        shared = _joined(self.company)
        if formulas.is_notice(shared) or formulas.is_notice(_joined(self.sentence)):
            return True
        below = self.at > self.body and self.off_the_body_line
        long = sum(n_words(part.words) for part in self.company) >= _FOOTER_WORDS
        return below and long and not formulas.has_voice(shared)

    def is_heading(self, varies: bool) -> bool:
        """Whether words with no full stop are a name, a reference, or a letter's first or last."""
        at, body, line = self.at, self.body, self.segments[self.at].text
        words = [word for part in self.sentence for word in part.words]
        if _is_name(self.sentence):
            # One word that runs on from the text is part of it.
            return len(words) > 1 or varies or at != body + 1 or self._starts_line(at)
        if n_words(words) > _SHORT:
            return False
        comma = line.rstrip()[-1] in _COMMAS
        above_name = at > body and _is_name(self.segments[at + 1 : at + 2])
        leads_in = at == body - 1 and (comma or not self.segments[at].end)
        return (
            NUMBER in words
            or ("\n" in line and (comma or above_name))
            or (n_words(words) <= 1.5 and (varies or leads_in))
        )

    def _starts_line(self, at: int) -> bool:
        return at == 0 or "\n" in self.segments[at - 1].text


def _together(these: Set[int], those: Set[int]) -> bool:
    return len(these & those) >= _TOGETHER * max(len(these), len(those))


def _joined(segments: list[Segment]) -> str:
    return "".join(segment.text for segment in segments)


def _is_label(segment: Segment) -> bool:
    """As "Name:", "[Case 12]" and "*** EXTERNAL ***" are."""
    marked = segment.end == ":" or _LABEL.search(segment.text)
    return bool(marked) and any(map(is_word, segment.words))


def _is_initial(segment: Segment) -> bool:
    return len("".join(segment.words)) <= 2 and is_capital(segment.words[0])


def _is_name(segments: list[Segment]) -> bool:
    """As "Ada" and "Head of Sales" are, and a sentence in capitals is not."""
    words = [word for part in segments for word in part.words if is_word(word)]
    capitals = sum(map(is_capital, words))
    shouted = len(words) > 1 and "".join(words).isupper()
    return not shouted and 2 * capitals > len(words) and is_capital(words[-1])

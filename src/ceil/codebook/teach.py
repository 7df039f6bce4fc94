"""A teacher answers the user's question for a few hundred texts, whatever the file's size.

It is called three times: it proposes categories, and labels in two rounds, between which ceil
learns. What it says is checked before any of it is kept.
"""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ceil.base.errors import CeilError, CeilWarning, quote
from ceil.cluster.graph.trust import chance_of_agreeing, repeats_itself
from ceil.codebook.ask import ask_texts
from ceil.codebook.assign import own_corpus
from ceil.codebook.learn import learn_codebook
from ceil.codebook.options import Options
from ceil.codebook.rename import renamed
from ceil.codebook.said import Edit
from ceil.codebook.space import Space
from ceil.codebook.state import Codebook, Taught
from ceil.codebook.teaching import Answers, Teaching
from ceil.llm.mask import masked
from ceil.llm.teachers import Prompted, Teacher, teacher_of
from ceil.text.corpus import Corpus, tidy
from ceil.text.words import fold, printing_only

#: Texts that the categories are proposed from, that each round labels, and that it labels again.
_SHOWN, _ROUNDS, _REPEATED = 110, (150, 120), 20
_LONGEST_TEXT, _LONGEST_NAME, _LONGEST_DEFINITION, _LONGEST_QUESTION = 300, 80, 300, 2000
_MOST_CATEGORIES, _MOST_SENT = 300, _SHOWN + sum(_ROUNDS) + _REPEATED
#: The chance that a teacher which labels at random is asked a second round, and is heeded.
_LEVELS = 0.2, 0.01
_TYPICAL = 8
_NO_NAME = {"", "null", "none", "n/a", "name"}


class _PoorTeacherError(Exception):
    pass


@dataclass(frozen=True)
class Lesson:
    """What a teacher that passed the checks has said."""

    taught: Taught
    definitions: Mapping[str, str]
    answers: Answers

    def noted(self, codebook: Codebook) -> Codebook:
        """Once its answers are learnt. No cluster loses a definition that it has."""
        numbers = {codebook.cluster_named(name): own for name, own in self.definitions.items()}
        defined = {
            number: own
            for number, own in numbers.items()
            if number is not None and own and not codebook.clusters[number].definition
        }
        said = (Edit(number, "definition", "", own, "teacher") for number, own in defined.items())
        codebook = codebook.with_changes({n: {"definition": own} for n, own in defined.items()})
        return _with_taught(codebook.told(*said), self.taught)


@dataclass(frozen=True)
class Classroom:
    """A teacher and the question. All that goes to it is masked, and all that comes back tidied."""

    teacher: Teacher
    taught: Taught
    options: Options

    @classmethod
    def of(cls, options: Options, earlier: Sequence[Taught] = ()) -> "Classroom | None":
        """With no question, the `earlier` one stands."""
        if options.teacher is None:
            if options.question is not None or options.teacher_model is not None:
                raise CeilError("A question needs a teacher (--teacher): a server's URL, or chat.")
            return None
        question = options.question or (earlier[-1].question if earlier else None)
        if not isinstance(question, str) or not 0 < len(tidy(question)) <= _LONGEST_QUESTION:
            raise CeilError(
                f"A teacher needs a question (--question) of up to {_LONGEST_QUESTION:,} "
                'characters, such as "What is the complaint about?"'
            )
        teacher = teacher_of(options.teacher, options.teacher_model, options.cache)
        name = teacher.name if isinstance(teacher, Prompted) else type(teacher).__name__
        return cls(teacher, Taught(tidy(question), options.teacher_model or name), options)

    def lesson(self, codebook: Codebook, given: Corpus) -> Lesson | None:
        """None, with a warning, where the teacher is no better than chance."""
        try:
            return self._lesson(codebook, given)
        except _PoorTeacherError as fault:
            said = (
                f"The teacher is not heeded, as {fault}. The clusters are as they are without it."
            )
            warnings.warn(said, CeilWarning, stacklevel=2)
            return None

    def _lesson(self, codebook: Codebook, given: Corpus) -> Lesson | None:
        corpus, categories = own_corpus(codebook, given), given_classes(codebook)
        how, may_add = (self.options.parsed(), self.options.cache), not codebook.listed
        if not (rows := ask_texts(codebook, given, _ROUNDS[0], *how)[0].tolist()):
            return None
        self._announce(min(_MOST_SENT, 2 * len(corpus.texts) + _REPEATED))
        if may_add and self.taught.question not in {own.question for own in codebook.taught}:
            categories = _joined(categories, self._propose(codebook, corpus, rows[:_SHOWN]))
        if not categories:
            raise _PoorTeacherError("it proposed no categories")
        labels = self._label(corpus, rows, categories, may_add)
        self._check(codebook, corpus, labels, _LEVELS[0])

        with warnings.catch_warnings(action="ignore", category=CeilWarning):
            learnt = learn_codebook(codebook, given, Teaching([_answers(labels)]), *how)
        more = ask_texts(learnt, given, _ROUNDS[1], *how, answered_rows=rows)[0].tolist()
        repeated = [row for row in rows if labels[row]][:_REPEATED]
        categories = _joined(categories, dict.fromkeys(filter(None, labels.values()), ""))
        later = self._label(
            corpus, sorted(more + repeated, key=corpus.rows.item), categories, may_add
        )
        if not repeats_itself([labels[row] for row in repeated], [later[row] for row in repeated]):
            raise _PoorTeacherError("it gives the same texts other labels when it is asked again")
        labels |= {row: name for row, name in later.items() if name}
        self._check(codebook, corpus, labels, _LEVELS[1])
        return Lesson(self.taught, categories, _answers(labels))

    def with_new_named(self, codebook: Codebook, given: Corpus) -> Codebook:
        """After an update. A new cluster takes the name that most of its texts get."""
        corpus, placed = own_corpus(codebook, given), codebook.placement
        size, typical = min(_TYPICAL, _MOST_SENT // max(len(codebook.new), 1)), {}
        for number in codebook.new:
            texts = np.flatnonzero((placed.labels == number) & ~codebook.held_out)[:size]
            typical[number] = corpus.first_rows[texts].tolist()
        if not (rows := [row for own in typical.values() for row in own]):
            return codebook
        self._announce(len(rows))
        labels = self._label(corpus, rows, given_classes(codebook), not codebook.listed)
        names = {}
        for number, own in typical.items():
            votes = Counter(labels[row] for row in own)
            for name, n_votes in votes.most_common(1):
                if name and 2 * n_votes > len(own):
                    names[number] = name
        said = (Edit(n, "claimed", codebook.names[n], name, "teacher") for n, name in names.items())
        named = renamed(codebook, names, {}).told(*said)
        named = replace(named, new=[number for number in codebook.new if number in named.live])
        return _with_taught(named, self.taught) if names else codebook

    def _announce(self, n_texts: int) -> None:
        if isinstance(self.teacher, Prompted):
            self.teacher.announce(n_texts)

    def _propose(self, codebook: Codebook, corpus: Corpus, rows: list[int]) -> dict[str, str]:
        """Texts that ceil holds alike come together."""
        placed = codebook.placement.take(corpus.rows[rows])
        order = np.lexsort([placed.subclusters, placed.labels])
        texts, teacher = _shown(corpus, np.array(rows)[order].tolist()), self.teacher
        if isinstance(teacher, Prompted):
            groups = np.unique_inverse(placed.labels[order]).inverse_indices.tolist()
            found = teacher.propose(self.taught.question, texts, groups)
        else:
            found = teacher.propose(self.taught.question, texts)
        if not isinstance(found, Mapping):
            raise CeilError(f"The teacher's `propose` gave {quote(found)}, and not a dict.")
        named = ((_name(name), _line(about)[:_LONGEST_DEFINITION]) for name, about in found.items())
        return dict([(name, about) for name, about in named if name][:_MOST_CATEGORIES])

    def _label(
        self, corpus: Corpus, rows: list[int], categories: Mapping[str, str], may_add: bool
    ) -> dict[int, str | None]:
        asked = self.taught.question, dict(categories), _shown(corpus, rows)
        teacher = self.teacher
        found = (
            teacher.label(*asked, may_add)
            if isinstance(teacher, Prompted)
            else teacher.label(*asked)
        )
        if (
            isinstance(found, str | Mapping)
            or not hasattr(found, "__len__")
            or len(found) != len(rows)
        ):
            raise CeilError(f"The teacher's `label` must give a list, here of {len(rows)} names.")
        known, names = {fold(name): name for name in categories}, map(_name, found)
        spelled = known.setdefault if may_add else lambda key, _: known.get(key)
        return {
            row: name and spelled(fold(name), name) for row, name in zip(rows, names, strict=True)
        }

    def _check(
        self, codebook: Codebook, corpus: Corpus, labels: Mapping[int, str | None], level: float
    ) -> None:
        texts = {int(corpus.rows[row]): name for row, name in labels.items() if name}
        if len(set(texts.values())) < 2:
            raise _PoorTeacherError("it told no two texts apart")
        indices, options = np.array(sorted(texts)), self.options
        vectors = Space(codebook, corpus, indices, options.parsed(), options.cache).network.vectors
        if chance_of_agreeing(vectors, [texts[text] for text in indices]) > level:
            raise _PoorTeacherError("like texts get one label from it no more often than by chance")


def given_classes(codebook: Codebook) -> dict[str, str]:
    """Those that a person or a teacher has given, with their definitions."""
    return {codebook.names[n]: codebook.clusters[n].definition for n in codebook.classes}


def _joined(categories: Mapping[str, str], more: Mapping[str, str]) -> dict[str, str]:
    names = {fold(name): name for name in [*more, *categories]}
    return {name: categories.get(name) or more.get(name, "") for name in names.values()}


def _shown(corpus: Corpus, rows: list[int]) -> list[str]:
    return list(map(as_sent, corpus.texts_at(corpus.rows[rows])))


def as_sent(text: str) -> str:
    """A cleaned text, as a teacher gets it."""
    return masked(text)[:_LONGEST_TEXT]


def _line(given: Any) -> str:
    text = "" if given is None else str(given)
    return tidy(" ".join(printing_only(text).split()))


def _name(given: Any) -> str | None:
    name = _line(given)
    return name if fold(name) not in _NO_NAME and len(name) <= _LONGEST_NAME else None


def _answers(labels: Mapping[int, str | None]) -> Answers:
    return Answers("teacher", {row: name for row, name in labels.items() if name}, by="teacher")


def _with_taught(codebook: Codebook, taught: Taught) -> Codebook:
    return replace(codebook, taught=[*(own for own in codebook.taught if own != taught), taught])


def learn_and_teach(
    codebook: Codebook, given: Corpus, teaching: Teaching, options: Options
) -> Codebook:
    """A round of learning from the user, and then one from the teacher, if there is one."""
    how, classroom = (options.parsed(), options.cache), Classroom.of(options, codebook.taught)
    codebook = learn_codebook(codebook, given, teaching, *how)
    if not (lesson := classroom and classroom.lesson(codebook, given)):
        return codebook
    return lesson.noted(learn_codebook(codebook, given, Teaching([lesson.answers]), *how))

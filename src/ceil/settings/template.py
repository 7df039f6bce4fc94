"""Prompt templates: `[X]` stands for the text, and `[MASK]` for the token that is read."""

from ceil.errors import CeilError

TEXT, MASK = "[X]", "[MASK]"
#: The template of runs without a prompt. The token that is read is then the first, [CLS].
PLAIN = TEXT


def check_template(template: str) -> None:
    for slot in (TEXT, MASK):
        if (count := template.count(slot)) != 1:
            raise CeilError(
                f"{template!r} has {count} {slot}. A template needs exactly one {TEXT} and one "
                f"{MASK}, as in '{TEXT} This topic is about {MASK} .'"
            )

"""The little that okl knows of English without a reader."""

import re

from okl.base.text.words import words
from okl.engine.briefing.model import load_model
from okl.engine.threads.markdown import Sentence

# Words that say how advice is given, and not what it is about.
_FILLER = frozenset(
    words("""
    about above actually add again all already also always an and another any anything are as at avoid be
    because been being below better bit both but by call can case change code consider convention could did
    do does doesn don done each either else elsewhere etc even everywhere fine first follow codebase fix for former from
    generally get go good had has have here how if imo in instead into is isn it its just keep latter let like
    line make may maybe me might more much must my need never nit no not now of ok on once one only or other
    our out over place please possible pr prefer probably put rather re really remove revert same second see
    seem should shouldn similar so some something such sure than thanks that the their them then there these
    they thing think this those to too try up update us use used using usually ve very want was way we well
    were what when where whether which while why will with would you your
    """)
)
_PLAIN_WORD = re.compile(r"(?<![\w@./:-])[^\W\d_][^\W\d_A-Z]++(?![\w(/]|\.\w)")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]")


def is_foreign(sentences: list[Sentence]) -> bool:
    """Whether a third of the words are unknown to the briefing's vocabulary. Names and code do not count."""
    said, known = " ".join(sentence.own for sentence in sentences), load_model().rows
    stems = [stem for word in _PLAIN_WORD.findall(said) for stem in words(word)[:1]]
    unknown = sum(stem not in known for stem in stems)
    return bool(_UNSPACED.search(said)) or 3 * unknown > len(stems)


def subject_words(text: str) -> list[str]:
    """Stems and numbers in order, each once."""
    found = (
        word
        for token in re.findall(r"\w+", text)
        for word in ([token] if token.isdigit() else words(token)[-1:])
    )
    return list(dict.fromkeys(word for word in found if word not in _FILLER))

"""Whether someone could act on a draft without opening its thread."""

import re

from okl.engine.lessons.values import Draft
from okl.engine.threads.wording.advice import Force, advice
from okl.engine.threads.wording.english import FILLER, is_english, words
from okl.engine.threads.wording.prose import lines_of, mask
from okl.engine.threads.wording.subjects import points_elsewhere, says_little

_RAMBLING = 15  # words of content, among which a title's "this" could mean anything
_LEADING_QUESTION = re.compile(r"(?:why not|\w+n't|.*\bconvention)\b", re.IGNORECASE)


def stands_alone(draft: Draft) -> bool:
    title = mask(draft.title)
    if not is_english(title):
        return True
    if draft.example and draft.example.after is not None:
        return bool(draft.body) or not draft.title.endswith("as in the example")
    content = {word for word in words(f"{draft.title} {draft.body}") if word not in FILLER}
    has_code = "`" in title + draft.body
    is_vague = says_little(draft.title) or points_elsewhere(title)
    if is_vague and "`" not in title and len(content) < (2 if draft.example else 6):
        return False
    if points_elsewhere(title) and says_little(draft.title) and not has_code and len(content) > _RAMBLING:
        return False
    force = advice(title).force
    sentences = [sentence for line in lines_of(draft.body) for sentence in line]
    if force >= Force.VERDICT or any(advice(text).force >= Force.VERDICT for text in sentences):
        return True
    if force == Force.QUESTION:
        return bool(_LEADING_QUESTION.match(title))
    # What is left only observes, which guides a reader if it has some detail.
    return len(content) >= (2 if has_code or re.search(r"\d", title) else 4)

"""Put a draft together from a thread's remarks and its code."""

import re
import textwrap

from msgspec import Struct

from okl.base.text.sanitise import clean_code, clean_prose, clean_typed
from okl.engine.lessons.values import Draft, Example
from okl.engine.threads.suggestions import FencedBlock, anchored, split_fences, tokens
from okl.engine.threads.thread import Thread
from okl.engine.threads.wording.advice import advice
from okl.engine.threads.wording.change import describe
from okl.engine.threads.wording.english import FILLER, is_english, words
from okl.engine.threads.wording.prose import ADDRESS, capitalised, code_span, lines_of, mask, unmask
from okl.engine.threads.wording.scope import scope_of
from okl.engine.threads.wording.subjects import subject_of
from okl.engine.threads.wording.title import Title, best_title, clipped, explained_by
from okl.engine.threads.wording.trimming import unlabelled
from okl.engine.threads.wording.weight import weigh

_MOST_READ = 6000
_REPLIES_READ = 6
_LONGEST_BODY = 900
_LONGEST_REPLY = 400
_MOST_CODE_LINES, _LONGEST_CODE = 20, 1500
_CLEAR = 4.0  # a title's score from which it needs no help from the edit or from a reply
_REPLY_HANDICAP = 2.5

_SHORT_EDIT = re.compile(r"Use `\S{1,40}` instead of `\S{1,40}`")
_LOG_LINE = re.compile(
    r"^\W*(?:FAILED|ERROR|Traceback|stack traceback|panic:|at \S+ ?\(|\d+ +0x|\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d[T ]\d)|"
    r"^\s*\S{1,200}:\d+(?::\d+)?: ",
    re.MULTILINE,
)
_LOG_LINES_KEPT = 3
_ALSO_ELSEWHERE = re.compile(
    r"\(?(?:same|ditto|likewise) (?:for|with|in|below|goes)\b[^`]{0,60}", re.IGNORECASE
)
_BREAKS_OFF = re.compile(r"\b(?:be|to|do|use|try|with|prefer|write|about):?$")
_LONGEST_INLINE = 70
_GIVES_REASON = re.compile(
    r"\b(?:because|since|otherwise|so that|the reason|reason is|that way|to (?:avoid|prevent|ensure)|due to|"
    r"as (?:it|this|they)|which (?:means|makes|causes|breaks))\b",
    re.IGNORECASE,
)
_REPORTS_PROGRESS = re.compile(
    r"(?:i|i'll|i've|i'm|done|fixed|added|removed|changed|updated|moved|will)\b", re.IGNORECASE
)


class _Said(Struct, frozen=True):
    """One remark: its lines of masked sentences and its code blocks, in order."""

    parts: list[list[str] | FencedBlock]

    @property
    def sentences(self) -> list[str]:
        return [sentence for part in self.parts if isinstance(part, list) for sentence in part]

    @property
    def statements(self) -> list[str]:
        """The sentences, where one that breaks off before a block of code is finished with it."""
        found: list[str] = []
        for part in self.parts:
            if isinstance(part, list):
                found += part
            elif found and part.info != "suggestion" and _BREAKS_OFF.search(found[-1]):
                code = part.code.strip()
                is_short = 0 < len(code) <= _LONGEST_INLINE and "\n" not in code
                found[-1] = (
                    f"{found[-1].rstrip(':')} {mask(code_span(code)) if is_short else 'the code shown'}"
                )
        return found

    @property
    def suggestion(self) -> str | None:
        blocks = (part for part in self.parts if isinstance(part, FencedBlock) and part.info == "suggestion")
        return next((block.code for block in blocks), None)


def word(thread: Thread) -> Draft | None:
    """None where the thread has neither words nor a suggested edit."""
    if not thread.remarks:
        return None
    code = anchored(thread.diff_hunk, thread.anchored_lines)
    first, replies = _read(thread.remarks[0].body, thread.diff_hunk), _replies(thread)
    suggested = next((said.suggestion for said in (first, *replies) if said.suggestion is not None), None)
    title, source = _title(first, replies, code, suggested)
    if not clean_prose(title):
        return None
    body = _body(first)
    if follow_up := _follow_up(first, replies, source):
        body = f"{body}\n\n{follow_up}".strip()
    if not _adds_to(title, body):
        body = ""
    said = " ".join([*first.sentences, *source.sentences])
    return _draft(title, body, said, thread, suggested)


def word_text(text: str, thread: Thread | None = None) -> Draft:
    """A person's own words stay as they are; the thread gives only the example and the scope."""
    thread = thread or Thread(remarks=())
    text = clean_typed(text)
    said = _read(text, thread.diff_hunk)
    remarks = [remark for remark in thread.remarks[:_REPLIES_READ] if remark.trusted and not remark.is_bot]
    found = (each.suggestion for each in (said, *(_read(remark.body, "") for remark in remarks)))
    suggested = next((code for code in found if code is not None), None)
    title, _ = _title(
        said, [], anchored(thread.diff_hunk, thread.anchored_lines), said.suggestion, explain=False
    )
    return _draft(clean_typed(title) or _opening(text), text, text, thread, suggested)


def _opening(text: str) -> str:
    """A title for words that hold no sentence, such as a greeting or a quotation."""
    return clean_typed(clipped(mask(" ".join(text.split())))) or "Untitled"


def _read(body: str, hunk: str) -> _Said:
    parts: list[list[str] | FencedBlock] = []
    left = _MOST_READ
    for part in split_fences(body):
        if isinstance(part, FencedBlock):
            parts.append(part)
        elif left > 0:
            parts += lines_of(part[:left], hunk)
            left -= len(part)
    return _Said(parts)


def _replies(thread: Thread) -> list[_Said]:
    """What trusted reviewers added. The pull request's author mostly defends the code, so is left out."""
    reviewer = thread.remarks[0].author
    remarks = [
        remark
        for remark in thread.remarks[1:]
        if remark.trusted
        and not remark.is_bot
        and (remark.author == reviewer or remark.author != thread.pr_author)
    ]
    return [_read(remark.body, thread.diff_hunk) for remark in remarks[:_REPLIES_READ]]


def _title(
    first: _Said, replies: list[_Said], code: str, suggested: str | None, explain: bool = True
) -> tuple[str, _Said]:
    best, source = best_title(first.statements, code, explain) or Title("", -9), first
    if best.score < _CLEAR and suggested is not None:
        edit = describe(code[:_MOST_READ], suggested[:_MOST_READ])
        # The reviewer's reason carries over to other code, and a long quotation from this code does not.
        if edit and not best.is_plain:
            return edit, first
        if edit and _SHORT_EDIT.fullmatch(edit):
            # Beside an edit, "this" may mean the old code or the new, so it gets no name.
            reason = best_title(first.statements, "", explain=False)
            return explained_by(edit, unmask(reason.text)) if reason and reason.is_plain else edit, first
    for reply in replies if best.score < _CLEAR else ():
        offered = best_title(reply.statements, "")
        if offered and offered.is_plain and offered.score >= max(_CLEAR, best.score + _REPLY_HANDICAP):
            best, source = Title(offered.text, offered.score - _REPLY_HANDICAP), reply
    has_code = any(isinstance(part, FencedBlock) for part in first.parts)
    if has_code and source is first and not best.text:
        return f"Write {subject_of(code) or 'such code'} as in the example", first
    return clipped(capitalised(best.text)), source


def _body(said: _Said, limit: int = _LONGEST_BODY) -> str:
    lines = []
    for part in said.parts:
        if limit <= 0:
            break
        if isinstance(part, list):
            kept = [unlabelled(s) for index, s in enumerate(part) if sum(map(len, part[:index])) < limit]
            kept = [sentence for sentence in kept if not _ALSO_ELSEWHERE.fullmatch(sentence)]
            lines.append(clipped(" ".join(map(capitalised, kept)), 2 * _LONGEST_BODY))
        elif part.info != "suggestion":
            code = _excerpt(
                part.code,
                _LOG_LINES_KEPT if _LOG_LINE.search(part.code[:_LONGEST_CODE]) else _MOST_CODE_LINES,
            )
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
            lines.append(f"{fence}{part.info[:20].strip('`')}\n{code}\n{fence}")
        else:
            lines[-1:] = [re.sub(":$", " (see the example).", line) for line in lines[-1:]]
            continue
        limit -= len(lines[-1])
    return "\n".join(filter(None, lines))


def _follow_up(first: _Said, replies: list[_Said], source: _Said) -> str:
    """The reply that gave the title, or else a reason that the first remark left out."""
    if source is not first:
        return _body(source, _LONGEST_REPLY)
    if any(map(_GIVES_REASON.search, first.sentences)):
        return ""
    reasons = (
        sentence
        for reply in replies
        for sentence in reply.sentences
        if _GIVES_REASON.search(sentence)
        and not sentence.endswith("?")
        and not _REPORTS_PROGRESS.match(sentence)
    )
    return clipped(capitalised(next(reasons, "")), _LONGEST_REPLY)


def _adds_to(title: str, body: str) -> bool:
    if not is_english(body):
        return True
    masked = mask(body)
    said = body if "\n" in body or re.search(f"{ADDRESS}|#|[.?!] ", masked) else unmask(advice(masked).text)
    extra = {*words(said), *re.findall(r"\d+", said)} - {*words(title), *tokens(title)}
    return bool(extra - FILLER)


def _draft(title: str, body: str, said: str, thread: Thread, suggested: str | None) -> Draft:
    # Dropping words can join their neighbours into markup or a secret, so the result is cleaned again.
    title, body = clean_typed(title), clean_typed(body)
    kind, severity = weigh(unmask(said))
    paths, language = scope_of(thread.path, thread.diff_hunk, title, body)
    return Draft(
        title=title,
        body="" if tokens(body.rstrip(".")) == tokens(title) else body,
        kind=kind,
        severity=severity,
        paths=paths,
        language=language,
        example=_example(thread, suggested),
    )


def _example(thread: Thread, suggested: str | None) -> Example | None:
    before = anchored(thread.diff_hunk, thread.anchored_lines)
    if suggested is None and len(re.findall(r"\w+", before)) < 2:
        # A remark on a closing brace or a blank line is about the lines that lead up to it.
        before = anchored(thread.diff_hunk, thread.anchored_lines + 3)
    if not thread.path or not before.strip():
        return None
    return Example(thread.path, _excerpt(before), None if suggested is None else _excerpt(suggested))


def _excerpt(code: str, most_lines: int = _MOST_CODE_LINES) -> str:
    lines = code.strip("\n").split("\n")[:most_lines]
    return clean_code(textwrap.dedent("\n".join(lines)))[:_LONGEST_CODE]

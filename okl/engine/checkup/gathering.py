"""Gather what a repository's files hold about its lessons, in one pass, wherever the files come from."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from okl.base.scope import covers
from okl.engine.checkup.files import File, is_worth_reading
from okl.engine.checkup.guidance import Guidance, passages_of
from okl.engine.checkup.marks import DEFINITION, is_deprecated_file, marks_in
from okl.engine.checkup.moves import Folders, Renamed
from okl.engine.checkup.names import Name, cited_names, recommended_names
from okl.engine.checkup.values import Claim, Dossier, Excerpt, words_revision
from okl.engine.lessons.values import Quotation

_MOST_USES, _MOST_MARKS, _MOST_ON_A_REMEDY = 2, 2, 4
_WORD = re.compile(r"\w+", re.ASCII)


def gather(
    claims: Sequence[Claim], files: Iterable[tuple[str, bytes]], renamed: Renamed = lambda _: ()
) -> list[Dossier]:
    survey = _Survey(claims)
    for path, content in files:
        survey.paths.append(path)
        if is_worth_reading(path):
            survey.take(File(path, content))
    guidance, folders = Guidance(survey.passages), Folders(survey.paths, survey.deprecated, claims, renamed)

    def dossier(claim: Claim) -> Dossier:
        on_remedy = survey.against_remedy(claim, guidance)
        found = [*survey.about_names(claim), *guidance.about(claim.title), *on_remedy]
        return Dossier(
            id=claim.id,
            revision=words_revision(claim.title, claim.body),
            excerpts=tuple(dict.fromkeys(found)),
            uses={str(name): survey.counts[name] for name in cited_names(claim.title)},
            deprecated=next(filter(None, map(survey.sure_mark, recommended_names(claim.title))), None),
            quoted=survey.quoted.get(claim.id),
            moves=folders.moves_of(claim),
            remedy=claim.remedy if on_remedy else "",
        )

    return [dossier(claim) for claim in claims]


class _Survey:
    def __init__(self, claims: Sequence[Claim]) -> None:
        self.paths, self.deprecated, self.passages = list[str](), list[str](), list[Excerpt]()
        self.counts, self.quoted = Counter[Name](), dict[int, Quotation]()
        self._uses = defaultdict[Name, list[Excerpt]](list)
        self._marks = defaultdict[str, list[tuple[Excerpt, Quotation]]](list)
        self._definitions = Counter[str]()
        self._names = defaultdict[str, set[Name]](set)
        self._quoting = defaultdict[str, list[tuple[int, Quotation]]](list)
        for claim in claims:
            for name in (*cited_names(claim.title), *recommended_names(claim.title), *_in_remedy(claim)):
                self._names[name.word].add(name)
            if claim.quoted:
                self._quoting[claim.quoted.file].append((claim.id, claim.quoted))

    def take(self, file: File) -> None:
        self.passages += passages_of(file)
        for claim_id, old in self._quoting.get(file.path, ()):
            same = [
                (abs(at - old.line), at) for at, line in enumerate(file.lines, 1) if line.strip() == old.text
            ]
            if same:
                self.quoted[claim_id] = Quotation(file.path, min(same)[1], old.text)
        if is_deprecated_file(file):
            self.deprecated.append(file.path)
        elif not (file.is_prose or file.guides):
            self._take_code(file)

    def about_names(self, claim: Claim) -> list[Excerpt]:
        found = []
        for name in cited_names(claim.title):
            marks = [mark for mark, _ in self._marks[name.word] if name.is_distinctive or _owns(name, mark)]
            uses = [use for use in self._uses[name] if covers((), claim.language, use.file)]
            found += marks[:_MOST_MARKS] + uses
        return found

    def against_remedy(self, claim: Claim, guidance: Guidance) -> list[Excerpt]:
        """A lesson can hold while its example uses a name that is now deprecated or banned."""
        words = [name.word for name in _in_remedy(claim)]
        marks = [mark for word in words for mark, _ in self._marks[word][:1]]
        # A name that the linter mentions often is an ordinary one.
        bans = [found[0] for found in sorted(map(guidance.lint_naming, words), key=len) if found]
        return [*marks, *bans][:_MOST_ON_A_REMEDY]

    def sure_mark(self, name: Name) -> Quotation | None:
        """Only where the name can mean nothing else: a namesake or an overload may be in good standing."""
        marks = self._marks[name.word]
        if len(marks) != 1 or not (_owns(name, marks[0][0]) if name.owner else name.is_distinctive):
            return None
        its_own = name.word in DEFINITION.findall("\n".join(marks[0][0].lines))
        return marks[0][1] if self._definitions[name.word] <= its_own else None

    def _take_code(self, file: File) -> None:
        if not (present := self._names.keys() & set(_WORD.findall(file.text))):
            return
        self._definitions.update(word for word in DEFINITION.findall(file.text) if word in present)
        for word, row, defined_at in marks_in(file):
            if word in present and max(row, defined_at) < len(file.lines):
                first, last = sorted((row, defined_at))
                excerpt = Excerpt("deprecation", file.path, first + 1, tuple(file.lines[first : last + 1]))
                self._marks[word].append((excerpt, Quotation(file.path, row + 1, file.lines[row].strip())))
        for name in (name for word in present for name in self._names[word]):
            if found := re.search(name.pattern, file.text):
                self.counts[name] += 1
                # A plain word is on too many lines for one of them to tell anything.
                if (name.owner or name.is_distinctive) and len(self._uses[name]) < _MOST_USES:
                    row = file.text.count("\n", 0, found.start())
                    self._uses[name].append(
                        Excerpt("use", file.path, row + 1, tuple(file.lines[row : row + 1]))
                    )


def _in_remedy(claim: Claim) -> list[Name]:
    return [name for name in cited_names(claim.remedy) if name.is_distinctive]


def _owns(name: Name, mark: Excerpt) -> bool:
    """The name's owner is in the file's path, or just before it in the definition."""
    in_path = name.owner.lower() in re.split(r"[/.]", mark.file.lower())
    defined = (mark.lines[0], mark.lines[-1])
    return in_path or any(
        re.search(rf"(?:function|def|fn) .*{name.owner}\W+{name.word}\b", at) for at in defined
    )

"""Make the finding for a detector's match."""

from collections.abc import Iterable
from zlib import crc32

from msgspec.structs import replace

from okl.engine.gate.output import shown
from okl.engine.gate.values import Detector, Finding

_LONGEST_QUOTE = 200


def finding_of(
    detector: Detector, path: str, lines: tuple[int, int], code: str, reason: str | None
) -> Finding:
    code = code.strip()
    return Finding(
        lesson_id=detector.lesson_id,
        path=path,
        line=lines[0],
        end_line=lines[1],
        level=detector.level,
        kind=detector.kind,
        detector_id=detector.id,
        title=detector.title,
        fix=detector.fix,
        url=detector.url,
        code=shown(code[: 5 * _LONGEST_QUOTE])[:_LONGEST_QUOTE],
        fingerprint=fingerprint(detector.lesson_id, path, code),
        reason=reason and shown(reason),
    )


def by_block(findings: Iterable[Finding]) -> list[Finding]:
    """A regex sees one line at a time, so its findings on lines that follow each other become one."""
    blocks: list[Finding] = []
    for found in sorted(findings, key=lambda each: (each.path, each.lesson_id, each.line)):
        if blocks and _continues(blocks[-1], found):
            blocks[-1] = replace(blocks[-1], end_line=found.end_line)
        else:
            blocks.append(found)
    return blocks


def _continues(block: Finding, found: Finding) -> bool:
    same = all(
        getattr(block, name) == getattr(found, name) for name in ("path", "lesson_id", "level", "kind")
    )
    unwaived = block.reason is None and found.reason is None
    return same and unwaived and found.kind == "regex" and found.line == block.end_line + 1


def fingerprint(lesson_id: str, path: str, code: str = "") -> str:
    parts = (f"{lesson_id} {path}", " ".join(code.split()))
    return "".join(f"{crc32(part.encode(errors='replace')):08x}" for part in parts)

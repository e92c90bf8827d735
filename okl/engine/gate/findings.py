"""Make the finding for a detector's match."""

from zlib import crc32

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


def fingerprint(lesson_id: str, path: str, code: str = "") -> str:
    parts = (f"{lesson_id} {path}", " ".join(code.split()))
    return "".join(f"{crc32(part.encode(errors='replace')):08x}" for part in parts)

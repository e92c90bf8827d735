"""The code names in a text, and which of them it warns against. Hooks import this, so it is light."""

import re

_SPAN = r"(?i)((?:instead of|rather than|not|never|avoid|don't)(?: use| call)? )?`([^`\n]{3,200})`"
_SPAN_OR_BARE_NAME = r"`[^`\n]*+`|['\"]?\b([A-Za-z]\w*+(?:\.\w++)*+)['\"]?"


def contradicts(lesson: str, error: str) -> bool:
    """The error asks for one name in place of another, and the lesson asks for that other alone."""
    wanted, unwanted = wanted_and_unwanted(_quoted(error))
    if not (wanted and unwanted):
        return False
    advised = set(wanted_and_unwanted(_quoted(lesson))[0])
    return not advised.isdisjoint(unwanted) and advised.isdisjoint(wanted)


def _quoted(text: str) -> str:
    """Tools and reviewers often leave the backticks off."""

    def quote(found: re.Match[str]) -> str:
        name = found[1] or ""
        is_code = "_" in name or "." in name or not (name[1:].islower() or name.isupper() or len(name) < 2)
        return f"`{name}`" if is_code else found[0]

    return re.sub(_SPAN_OR_BARE_NAME, quote, text)


def wanted_and_unwanted(text: str) -> tuple[list[str], set[str]]:
    spans = re.findall(_SPAN, text)
    unwanted = {span for warning, span in spans if warning}
    return [span for _, span in spans if span not in unwanted], unwanted

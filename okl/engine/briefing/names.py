"""The code names in a text, and which of them it warns against. Hooks import this, so it is light."""

import re

_SPAN = r"(?i)((?:instead of|rather than|not|never|avoid|don't)(?: use| call)? )?`([^`\n]{3,200})`"


def wanted_and_unwanted(text: str) -> tuple[list[str], set[str]]:
    spans = re.findall(_SPAN, text)
    unwanted = {span for warning, span in spans if warning}
    return [span for _, span in spans if span not in unwanted], unwanted

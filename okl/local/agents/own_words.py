"""Tell okl's own text from a person's. Some hosts pass on a hook's text as a prompt, or inside one."""

SENT_BACK = "okl's gate has findings in the changes of this turn."
_CLOSING_QUESTION = "One question from okl, "  # earlier versions asked it, so transcripts hold it


def persons_part(prompt: str) -> str:
    """Gemini CLI puts what hooks said round the prompt, in tags that it lets no hook write."""
    first, *rest = prompt.split("<hook_context>")
    words = "".join([first, *(part.partition("</hook_context>")[2] for part in rest)]).strip()
    return "" if is_okls(words) else words


def is_okls(prompt: str) -> bool:
    """Where several hooks object at once, a host joins their reasons."""
    return any(line.startswith((SENT_BACK, _CLOSING_QUESTION)) for line in prompt.split("\n"))

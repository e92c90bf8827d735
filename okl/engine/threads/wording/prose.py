"""A comment as plain sentences, without the conversation around them.

Code spans and addresses are masked: their characters move to a private range, so no rule about English can
match inside them. `unmask` moves them back.
"""

import re

from okl.engine.threads.wording.english import is_english

_PRIVATE = 0x10FF00
_MASK = {code: _PRIVATE + code for code in range(128)}
_UNMASK = {masked: code for code, masked in _MASK.items()}
# Left in place, these would come out of `unmask` as text that no reader of the comment saw.
_ALREADY_MASKED = dict.fromkeys(_UNMASK)
CODE = r"`[^`]++`"
ADDRESS = "http".translate(_MASK) + r"[^\s)`]*+"

_VERBATIM = re.compile(
    r"(?<!`)(?P<ticks>`{1,3}+)(?P<code>[^\n]{1,500}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<=\n\n) {4,}+(?P<indented>(?![-*\d])[^\n`]++)|https?://[^\s<>()`]*[^\s<>()`.,;:!?]"
)
_QUOTATION = re.compile(r"^[ \t]*+>.*+|~~[^~\n]++~~|^ {0,3}/okl\b.*+|^[-*_=]{3,}+[ \t]*+$", re.MULTILINE)
_DECORATION = re.compile(
    r"(?<![\w*])(\*{1,3}+)(?=[\w`\[])([^*\n]{1,200}+)(?<!\s)\1(?![\w*])|"
    r"(?<!\S)_(?::\w{3,25}: )?([A-Za-z][A-Za-z ']{0,60}+)_(?!\w)"
    r"|(?<!\S)(?::(?:\+1|[a-z_]{3,25}+):|[:;]-?[)(DPp])(?![^\s)])|^#{1,6} |[\U0001f300-\U0001faff]\ufe0f?",
    re.MULTILINE,
)
_AT_NAME = re.compile(r"(?<![\w`/'\"@-])@([A-Za-z][\w-]*+(?:\[bot\]|(?:[./][\w-]++)*+))")
_ANNOTATION = re.compile(
    r"params?|returns?|type|class|field|alias|cast|generic|overload|deprecated|since|see|note|brief|throws|"
    r"private|package|nodoc|override|nullable|nonnull|test|property|staticmethod|classmethod|dataclass|"
    r"media|import|inject|ts-\S+|.*[._].*",
    re.IGNORECASE,
)
_MENTION = "\0"
_ADDRESSEE = re.compile(
    r"(?:^|(?<=[.!?] ))(?:(?:/?cc|hi|hey|hello|ping|fyi|thanks)\W{1,2})?(?:\0[ ,:]*+)++"
    r"|,? (?:/?cc:? )?\0(?: \0){0,9}+(?=[.!?]*+$|[.!?] )",
    re.IGNORECASE,
)
_BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)(?<!\beg\.)(?<!\bie\.)(?<!\bcf\.)(?<!\bp\.s\.)"
    r"(?<!^\d\.)(?<! \.\.\.) (?![^()]{0,200}+\))|(?:(?<=[.!?]\))|(?<=etc\.)) (?=(?-i:[A-Z]))|(?<=[。！？])",
    re.IGNORECASE,
)
_SMILEY_STOP = re.compile(r"(?<=[\w`]) [:;]-?[)D] (?=[A-Z`])")
_SOFT_BREAK = re.compile(r"(?<=[a-z,])\n(?=[a-z]++ )|(?:(?<= in| to| of)|(?<= the| and))\n(?=`)")
_GREETING = re.compile(
    r"^(?:(?:hi|hey|hello)(?: there| all)?|thanks|thank you|thx|sorry|(?:good|nice|great) (?:catch|point|"
    r"work|"
    r"question|idea)|lgtm|oh|ah|hm+|oops|well|yeah|yes|yep|ok|okay)[,!.:]++ ?|,? (?:thanks|thank you|"
    r"wdyt)\W*+$",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    r"(?:(?:hi|hey|hello|thanks|thank you|thx|sorry|apologies|welcome|(?:good|nice|great) (?:catch|work|job)|"
    r"(?:otherwise|other than that|overall),? (?:this |it )?(?:looks|lgtm)|looks (?:good|great)|lgtm|"
    r"let me know|"
    r"what do you think|wdyt|feel free to ignore|hope th)\b(?!.*\b(?:but|please|should)\b)[^`]{0,90}"
    r"|(?:any |your )?(?:thoughts|ideas)|done|fixed|nit(?:pick)?|minor|right|no|agreed?|)\W*+",
    re.IGNORECASE,
)
_PLACE = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (rf"\[(?:here|this|link)\]\(({ADDRESS})\)", r"\1"),
        (r"\b(?:while|since) (?:we|you)(?:'re| are) (?:here|at it),? ", ""),
        (
            r"\(?\b(?:both |same )?here,? and (?:also )?(?:below|above|elsewhere|everywhere(?: else)?)\b\)?",
            "",
        ),
        (r"\bhere(?:'s| is)\b", "this is"),
        (r"\bhere are\b", "these are"),
        (r"\b(from|to|in|of|into|up to|around|than|is|are|was|be) here\b", r"\1 this code"),
        (r"\b(is|are|was|be) this code\b", r"\1 in this code"),
        (r"\bhere (and|or) (in|on|for|at)\b", r"in this code \1 \2"),
        (r"^here,? | here(?:,? (?:too|as well|also))?(?![\w-])", ""),
    ]
]


def mask(text: str) -> str:
    return _VERBATIM.sub(_masked, text.translate(_ALREADY_MASKED))


def _masked(found: re.Match[str]) -> str:
    if found["indented"]:
        return f"`{found['indented'].translate(_MASK)}`"
    if not found["ticks"]:
        return found[0].translate(_MASK)
    return f"`{found[0][1:-1].translate(_MASK)}`"


def unmask(text: str) -> str:
    return text.translate(_UNMASK)


def code_span(code: str) -> str:
    """Any code as one line of inline Markdown."""
    code = " ".join(code.split())
    longest = max(map(len, re.findall("`+", code)), default=0)
    ticks, space = "`" * (longest + 1), " " * bool(longest)
    return f"{ticks}{space}{code}{space}{ticks}"


def lines_of(prose: str, code: str = "") -> list[list[str]]:
    """The masked sentences of each line. An @name that occurs in `code` is an annotation, not a person."""
    text = _QUOTATION.sub("", mask(prose))
    text = _AT_NAME.sub(lambda found: _at_name(found, code), text)
    english = is_english(text)
    if english:
        text = _SMILEY_STOP.sub(". ", text.replace("’", "'"))
        text = _DECORATION.sub(lambda found: found[2] or found[3] or "", text)
        text = _SOFT_BREAK.sub(" ", text)
    lines = []
    for line in text.split("\n"):
        line = _ADDRESSEE.sub("", " ".join(line.split())).replace(_MENTION, "someone" if english else "")
        sentences = [_plain(sentence) if english else sentence for sentence in _BOUNDARY.split(line)]
        lines.append([sentence for sentence in sentences if sentence.strip()])
    return [line for line in lines if line]


def _at_name(found: re.Match[str], code: str) -> str:
    is_code = found[0] in code or _ANNOTATION.fullmatch(found[1]) or found.string.startswith("(", found.end())
    is_package = "/" in found[1]  # or a team, which is no person either
    return mask(f"`{found[0]}`") if is_code or is_package else _MENTION


def _plain(sentence: str) -> str:
    sentence = _GREETING.sub("", sentence)
    if _PLEASANTRY.fullmatch(sentence) and not re.search(f"`|{ADDRESS}", sentence):
        return ""
    if re.search(r"\b(?:here|at it)\b|\[", sentence, re.IGNORECASE):
        for pattern, replacement in _PLACE:
            sentence = pattern.sub(replacement, sentence)
    return re.sub(r" (?=[.,?]+(?: |$))", "", " ".join(sentence.split()))


def capitalised(text: str) -> str:
    """Only a plain word gains a capital: `foo_bar` and `vim.fn` are names."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]++(?:['-][a-z]++)*+[,:]?(?: |$)", text) else text

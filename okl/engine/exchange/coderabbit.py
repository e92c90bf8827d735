"""Read the instructions in CodeRabbit's `.coderabbit.yaml`."""

import msgspec
import yaml
from msgspec import Struct
from msgspec.structs import replace

from okl.base.errors import Invalid, TooLarge
from okl.engine.exchange.globs import paths_from
from okl.engine.exchange.rule_files import DESCRIBES, read_rule_file
from okl.engine.exchange.values import LARGEST_RULE_FILE, ParsedFile


class _Instruction(Struct):
    path: str
    instructions: str


class _Reviews(Struct):
    path_instructions: list[_Instruction] | None = None


class _Configuration(Struct):
    reviews: _Reviews | None = None


def read_configuration(text: str) -> ParsedFile:
    if len(text) > LARGEST_RULE_FILE:
        raise TooLarge("A rule file has at most 1 MB.")
    try:
        reviews = msgspec.convert(yaml.safe_load(text) or {}, _Configuration).reviews
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Invalid(
            f"It is not CodeRabbit's configuration: {' '.join(str(error).split())[:200]}."
        ) from None
    found = ParsedFile([])
    for number, given in enumerate((reviews and reviews.path_instructions) or (), 1):
        passages = read_rule_file("", given.instructions, {}).lessons
        if len(passages) == 1 and passages[0].doubt == DESCRIBES:  # its author calls it an instruction
            passages[0].doubt = ""
        for each in passages:
            each.draft, each.place = (
                replace(each.draft, paths=paths_from(given.path)),
                f"instruction {number}",
            )
            found.lessons.append(each)
    return found if found.lessons else ParsedFile([], ["It has no `reviews.path_instructions`."])

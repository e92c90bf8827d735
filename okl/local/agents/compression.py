"""Notice that Gemini CLI has summarised a conversation by itself. Its event for that fires on every turn."""

import os
import re
from binascii import crc32

from okl.local.agents.conversation import AgentConversation

_READ_UP_TO = "transcript"
_MOST_BYTES = 4_000_000


def was_compressed(conversation: AgentConversation, transcript: str) -> bool:
    """Whether the transcript has gained a summary since the last hook. It may repeat an old one."""
    if not os.path.isfile(transcript):
        return False
    read, size = int(conversation.recall(_READ_UP_TO) or 0), os.path.getsize(transcript)
    with open(transcript, "rb") as file:
        file.seek(max(read if read <= size else 0, size - _MOST_BYTES))
        summaries = re.findall(rb'<state_snapshot>[^"]*', file.read())
    conversation.forget(_READ_UP_TO)
    conversation.note(_READ_UP_TO, str(size))
    return sum(conversation.note(f"summary.{crc32(summary)}") for summary in summaries) > 0

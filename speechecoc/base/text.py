"""Text that came from file names, which need not be UTF-8."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """``text`` with each byte that was not UTF-8 as in a URL: ``caf%E9.wav``.

    Unlike a backslash, ``%`` means nothing in CSV, JSON, TOML or HTML, so a finished document can
    be passed through.
    """
    if text.isascii():
        return text
    # Python holds such a byte b as the lone surrogate U+DC00 + b.
    return _SURROGATE.sub(lambda match: f"%{ord(match[0]) & 0xFF:02X}", text)

"""Finds the MP3 files whose length libsndfile can only guess."""

from pathlib import Path

_KBITS = {
    True: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    False: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
"""Layer III bit rates by the header's index, for MPEG-1 and for the later versions."""


def length_is_guessed(path: Path, rate: int) -> bool:
    """Whether the bit rate varies and no tag gives the length.

    libsndfile then takes the length from the first frame's bit rate, and stops reading there.
    """
    with path.open("rb") as file:
        start, position = file.read(10), 0
        if start.startswith(b"ID3"):
            position = 10 + sum(byte << 7 * place for place, byte in enumerate(start[:5:-1]))
        file.seek(position)
        first = file.read(64)
        if any(tag in first for tag in (b"Xing", b"Info")):
            return False
        mpeg1 = rate >= 32_000
        seen: set[int] = set()
        while len(seen) < 2:
            file.seek(position)
            header = file.read(3)
            in_step = len(header) == 3 and header[0] == 0xFF and header[1] & 0xE6 == 0xE2
            if not in_step or not (kbits := _KBITS[mpeg1][header[2] >> 4]):
                return False
            seen.add(kbits)
            position += (144_000 if mpeg1 else 72_000) * kbits // rate + (header[2] >> 1 & 1)
        return True

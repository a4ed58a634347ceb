from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import speechecoc as se


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 6), st.sampled_from("abcd"))))
def test_overlaps_are_those_that_comparing_every_pair_finds(rows):
    recording = se.Recording(Path("a.wav"), "a.wav")
    segments = [se.Segment(recording, at, at + length, "x", who) for at, length, who in rows]
    expected = [
        any(a.speaker != b.speaker and a.start < b.end and b.start < a.end for b in segments)
        for a in segments
    ]
    assert [bool(segment.extra) for segment in se.reading.flag_overlaps(segments)] == expected

"""HTK's names: their quotes and escapes, and the phone within a biphone or triphone."""

import re
import unicodedata

import speechecoc as se

from .lines import TIME, is_time

# X-SAMPA's r\ ends in a backslash, so one before a score does not escape the space.
_NAME = re.compile(
    rf"""(["'])((?:(?!\1)[^\\]|\\.)+)\1(?!\S)|((?:\\\\|\\ (?! |{TIME}(?!\S))|\S)+)""", re.ASCII
)
# HTK writes no other escape, so any other backslash is X-SAMPA's or Praat's, and stays.
_ESCAPE = re.compile(rb"""\\(?:([0-3][0-7]{2})|(["'\\ ]))""")
_TRIPHONE = re.compile(r"[^+]+-[^+]+\+.+")
_PHONE = re.compile(r"ax-h(?![^-])|[^-]+")  # TIMIT has one phone with a hyphen.


def names_in(text: str) -> list[str]:
    """The label, then the names of higher levels, without the scores between them."""
    first, *more = _NAME.findall(text)
    kept = [first, *(found for found in more if not is_time(found[2]))]
    return [_unescaped(quoted or plain) for _, quoted, plain in kept]


def centres(phones: list[se.Interval]) -> list[se.Interval]:
    """The ``b`` of ``a-b+c``, ``a-b`` and ``b+c``. A file without contexts keeps its labels."""
    labels = [phone.label for phone in phones]
    if not any("-" in label or "+" in label for label in labels):
        return phones
    found: list[str] = []
    for label in labels:
        found.append(_centre(label, found[-1] if found else ""))
    if not (any(map(_TRIPHONE.fullmatch, labels)) or _are_biphones(labels, found)):
        return phones
    return [phone._replace(label=centre) for phone, centre in zip(phones, found, strict=True)]


def _centre(label: str, previous: str) -> str:
    head = label.partition("+")[0]
    if not head.strip("-"):
        return label
    if previous and head.startswith(f"{previous}-"):
        return head[len(previous) + 1 :] or label
    return str(_PHONE.findall(head)[-1])


def _are_biphones(labels: list[str], found: list[str]) -> bool:
    """Whether most contexts name a neighbour, as the hyphens of words and of ``ax-h`` do not."""
    # Contexts reach across short pauses.
    spoken = [i for i, centre in enumerate(found) if centre != "sp"]
    labels, found = [labels[i] for i in spoken], [found[i] for i in spoken]
    agree = [
        label in (f"{before}-{centre}", f"{centre}+{after}")
        for label, before, centre, after in zip(
            labels, ["sil", *found], found, [*found[1:], "sil"], strict=False
        )
        if label not in (centre, "ax-h")
    ]
    return 2 * sum(agree) > len(agree)


def _unescaped(name: str) -> str:
    if "\\" not in name:
        return name
    data = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 8)]), name.encode())
    try:
        return unicodedata.normalize("NFC", data.decode())
    except UnicodeDecodeError:
        return data.decode("latin-1")  # HTK knows only bytes.

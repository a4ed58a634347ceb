"""Which level of folders names the speakers."""

import re
from collections.abc import Collection, Sequence

from ..base.errors import InputError, listed
from .folders import is_container
from .patterns import folder_split

SHOWN_SPEAKERS = 12
# What may follow a word such as "day": day1, day_one, dayA. Abbreviations could be a person's
# initials, so they need a number.
_WHICH = r"(?:[\s_.#-]*\d+[a-z]?|[\s_.-]\w+|(?-i:(?<=[a-z])[A-Z]))?"
# When, how or what was recorded. One person may be found under several of these.
_OCCASION = re.compile(
    r"(?:day|week|month|year|session|visit|take|block|trial|round|repetition|part|batch|dis[ck]"
    rf"|tape|chapter|book|task|list|fold|condition|phase|microphone|device|experiment){_WHICH}"
    r"|(?:sess?|run|rep|cd|set|cond|mic|exp|study)[\s_.#-]*\d+"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|morning|afternoon|evening|(?:pre|post)(?:.?test)?"
    r"|before|after|(?:interview|conversation|dialogue|reading|passage|story|word.?list|word"
    r"|sentence|vowel|digit)s?[\s_-]*\d*|read|spontaneous|clean|noisy|quiet|loud|fast|slow|normal"
    r"|(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d|\d\d?[-_.]\d\d?[-_.](?:19|20)\d\d",
    re.IGNORECASE,
)
# Where, or among whom. Each of these may number its own people from 1.
_GROUP = re.compile(
    r"(?:site|location|place|city|town|village|region|dialect|school|clinic|hospital|centre|center"
    rf"|room|studio|group|cohort|language){_WHICH}|dr\d"
    r"|(?:fe)?males?|(?:wo)?men|kids|children|boys|girls|adults|patients|controls|(?:non.?)?native",
    re.IGNORECASE,
)
_PERSON = re.compile(
    r"(?:speaker|spkr?|talker|subject|subj?|participant|informant)(?:[\s_#-]*\d+|[\s_-]\w+|[a-z])"
    r"|(?:id|p|[fm])[_-]?\d{2,}|[fm][a-z]{3}\d",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"\D{0,12}\d{1,3}")
_LIBRISPEECH = re.compile(r"(?:^|/)(\d+)/(\d+)/\1[-_]\2[-_][^/]*$")

Folders = tuple[str, ...]


def folder_speakers(
    names: Sequence[str], notes: list[str], known: Collection[str] = (), *, guess: bool = False
) -> list[str | None]:
    """The speaker that the folders of each relative path give. ``notes`` is told who they are.

    ``known`` are names of speakers. Where several levels could be meant, this raises
    ``InputError``, or with ``guess`` takes the outermost.
    """
    paths = [tuple(name.split("/")[:-1]) for name in names]
    people = _possible_people(set(paths), known)
    levels = _distinct_levels(list(people.values()))
    if not levels:
        return [None] * len(names)
    if all(_LIBRISPEECH.search(name) for name in names):
        levels = levels[:1]
    level, *rivals = _likeliest(levels, list(people.values()), known)
    found = {path: own[level] for path, own in people.items() if len(own) > level}
    if not guess:
        if rivals:
            raise _open_levels(people, [level, *rivals])
        _check_numbering(found)
    speakers = listed(sorted(set(found.values())), SHOWN_SPEAKERS)
    notes.append(
        f"Speakers are taken from folder names: {speakers}. The option 'pattern' changes that."
    )
    return [found.get(path) for path in paths]


def _possible_people(paths: set[Folders], known: Collection[str]) -> dict[Folders, Folders]:
    """Of each path, the folders whose names do not show them to be something else."""
    folders = {folder for path in paths for folder in path}
    # Without a train or test folder beside them, Dev and Val are people.
    is_split = any(folder_split(folder) in ("train", "test") for folder in folders)
    others = {
        folder
        for folder in folders.difference(known)
        if is_container(folder)
        or (is_split and folder_split(folder))
        or _OCCASION.fullmatch(folder)
        or _GROUP.fullmatch(folder)
    }
    return {path: tuple(f for f in path if f not in others) for path in sorted(paths)}


def _distinct_levels(people: list[Folders]) -> list[int]:
    """The depths that most paths reach, and whose names differ between paths."""
    deep = [own for own in people if own]
    levels: list[int] = []
    for level in range(max(map(len, deep), default=0)):
        names = [own[level] for own in deep if len(own) > level]
        is_reached = 2 * len(names) > len(deep) if levels else len(names) == len(deep)
        if is_reached and len(set(names)) > 1:
            levels.append(level)
    return levels


def _likeliest(levels: list[int], people: list[Folders], known: Collection[str]) -> list[int]:
    names = {level: {own[level] for own in people if len(own) > level} for level in levels}
    levels = (
        [level for level in levels if not names[level].isdisjoint(known)]
        or [level for level in levels if all(map(_PERSON.fullmatch, names[level]))]
        or levels
    )
    # A level that groups the files just as the first does is no other answer.
    first, rivals = levels[0], []
    for level in levels[1:]:
        pairs = {(own[first], own[level]) for own in people if len(own) > level}
        if not len(pairs) == len({outer for outer, _ in pairs}) == len(names[level]):
            rivals.append(level)
    return [first, *rivals]


def _open_levels(people: dict[Folders, Folders], levels: list[int]) -> InputError:
    path, example = max(people.items(), key=lambda item: len(item[1]))
    choices = []
    for level in levels:
        names = sorted({own[level] for own in people.values() if len(own) > level})
        pattern = "{speaker}" + "/*" * (len(path) - path.index(example[level]))
        choices.append(f'"{pattern}" for {listed(names, 4)}')
    return InputError(
        f"in paths such as {'/'.join(path)}/, more than one level of folders could name the "
        f"speakers. Set the reader's option 'pattern' to {', or to '.join(choices)}"
    )


def _check_numbering(speakers: dict[Folders, str]) -> None:
    """``site1/s01`` and ``site2/s01`` may be one person or two."""
    groups: dict[str, Folders] = {}
    for path, speaker in speakers.items():
        place = path.index(speaker)
        group = tuple(filter(_GROUP.fullmatch, path[:place]))
        if _NUMBERED.fullmatch(speaker) and groups.setdefault(speaker, group) != group and group:
            inner = "{speaker}" + "/*" * (len(path) - place)
            outer = "{speaker}" + "/*" * (place - path.index(group[-1]) - 1)
            raise InputError(
                f"there is a folder {speaker} in {'/'.join(groups[speaker]) or 'the corpus'} and "
                f"in {'/'.join(group)}. Set the reader's option 'pattern' to \"{inner}\" if that "
                f'is one person, or to "{outer}/{inner}" if they are two'
            )

"""Which columns give ratings, and of what. A heading is judged in the company of the others."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from thinslice.core.traits import TRAITS
from thinslice.labels.grid import IGNORE, Column
from thinslice.labels.headings import Meaning, meaning_of, meaning_of_all, proposed_trait, words
from thinslice.labels.instruments import ITEMS, missing_items, trait_of
from thinslice.labels.problems import Answer, LabelError, ProblemCode, listed, quote, unreadable
from thinslice.labels.roles import Reading, one_of
from thinslice.labels.values import is_rating, number_in

MAX_TRAIT_NAMES = 500
LEAST_ROWS = 3  # in which two numbered columns must run opposite ways to be asked about
Meanings = dict[Column, Meaning]


def find_trait_column(reading: Reading) -> None:
    """A long table names the trait in a cell, beside the rating."""
    headed = reading.headed("trait")
    if not any(column.role for column in headed) and "winner" not in reading.roles:
        meanings = (meaning_of_all(c.parts, reading.mapping.traits) for c in reading.free)
        is_wide = reading.rated or any(m.measure and not (m.short or m.doubt) for m in meanings)
        naming = [c for c in headed if any(map(reading.mapping.recognise, c.values(60)))]
        if not (naming or is_wide):
            naming = [column for column in reading.free if _names_traits(reading, column)]
        headed = naming or (headed if reading.headed("score") and not is_wide else [])
    reading.choose("trait", headed)
    names = headed[0].values() if headed else []
    if len(names) > MAX_TRAIT_NAMES:
        raise unreadable(f"the column {quote(headed[0].name)} has too many names to be traits.")
    reading.trait_names = {name: Column((name,), name=name) for name in names}
    reading.mapping.apply(list(reading.trait_names.values()))


def _names_traits(reading: Reading, column: Column) -> bool:
    """Whether each cell is a trait's whole name, which leaves the column no other reading."""
    meanings = [meaning_of(cell, reading.mapping.traits) for cell in column.values(60)]
    return bool(meanings) and all(m.measure and not (m.short or m.doubt) for m in meanings)


def find_score_columns(reading: Reading, meanings: Meanings) -> None:
    """A long table's ratings: one column, or one for each rater or video."""
    headed = reading.headed("score")
    scores = (
        [column for column in headed if column.mapped]
        or [column for column in reading.free if column.video or meanings[column].rater]
        or [column for column in headed if column.values()]
        or headed
    )
    distinct = all(c.mapped or c.video or meanings[c].rater for c in scores)
    if not scores or (len(scores) > 1 and not distinct):
        scores = scores or holding_ratings(reading.free)
        answers = one_of(scores, "score")
        if len(scores) > 1:
            answers.append(Answer("Each is another rater's", {c.name: "score" for c in scores}))
        name = reading.roles["trait"].name
        answers.append(Answer("It is not what was rated", {name: IGNORE}))
        question = f"{quote(name)} names traits. Which column has the ratings?"
        reading.ask("which_column", None, question, *answers)
        raise LabelError.listing(reading.problems)
    for column in scores:
        column.role, column.scale = "score", column.scale or meanings[column].scale
        column.rater = column.name if len(scores) > 1 and not column.video else None


def holding_ratings(columns: Sequence[Column]) -> list[Column]:
    return [c for c in columns if c.name and any(map(is_rating, c.values(20)))]


def settle(reading: Reading, meanings: Meanings) -> None:
    """Act on the meanings that are certain. Every other gets a note or a question."""
    for column, meaning in meanings.items():
        column.scale = column.scale or meaning.scale
    unmapped = {c: m for c, m in meanings.items() if c.free and (m.measure or m.doubt)}
    unmapped = _without_other_questionnaires(reading, unmapped, meanings)
    named = {trait_of(c.measure) for c in meanings if c.measure}
    named |= {trait_of(m.measure or "") for m in unmapped.values() if not (m.doubt or m.short)}
    short = {c: m for c, m in unmapped.items() if m.short and m.measure not in named}
    short = {column: meaning for column, meaning in short.items() if not meaning.doubt}
    capitals = {column: meaning for column, meaning in short.items() if not column.name.islower()}
    if len({meaning.measure for meaning in capitals.values()}) == len(TRAITS):
        short = capitals
    trusted = _are_traits(short, named, list(meanings))
    given = named | {meaning.measure for meaning in short.values() if trusted}

    doubts: dict[str, Meanings] = defaultdict(dict)
    for column, meaning in unmapped.items():
        trait = trait_of(meaning.measure or "")
        # A trait's name has no cells, and may stand beside another name for the same trait.
        beside = column.cells and meaning.short and column not in short
        remarks = column.cells and meaning.doubt and not holding_ratings([column])
        if trait in given and (meaning.doubt == "aside" or beside or remarks):
            column.set_aside(f"Another column gives {trait}.")
        elif meaning.doubt and any(c.mapped and c.cells and c.measure == trait for c in meanings):
            column.set_aside(f"`columns` gives {trait} to another column.")
        elif meaning.doubt or (meaning.short and not (trusted and column in short)):
            doubts["direction" if meaning.doubt == "direction" else ""][column] = meaning
        else:
            column.measure, column.reversed = meaning.measure, meaning.reversed
    for kind, doubtful in doubts.items():
        _ask_meaning(reading, kind, doubtful)
    _settle_items(reading, [column for column in meanings if column.measure])


def _are_traits(short: Meanings, named: set[str], columns: list[Column]) -> bool:
    """Letters are traits only as a set: `n` may be a count, and `A`, `B` and `C` three raters."""
    traits = {meaning.measure for meaning in short.values()}
    if len({column.name.islower() for column in short}) > 1:
        return False
    if len(traits) == len(TRAITS):
        return True
    letters = {column.name.lower() for column in columns if len(column.name) == 1 and column.free}
    unmistakable = len(traits) > 1 or letters == {"o"}
    return unmistakable and len(traits) >= len(named) and letters <= set("ocea")


def _ask_meaning(reading: Reading, kind: str, doubtful: Meanings) -> None:
    def targets(flip: bool) -> dict[str, str]:
        return {
            column.name: _target(meaning.measure or IGNORE, meaning.reversed != flip)
            for column, meaning in doubtful.items()
        }

    headings = listed(column.name for column in doubtful)
    ignored = Answer("It is not a rating", dict.fromkeys(targets(False), IGNORE))
    code: ProblemCode = "which_direction" if kind else "which_trait"
    if kind and all(meaning.measure in ITEMS for meaning in doubtful.values()):
        question = f"Does {headings} hold the answers as they were given, or reverse-coded already?"
        recoded = {
            c.name: _target(m.measure or "", ITEMS[m.measure or ""].reversed)
            for c, m in doubtful.items()
        }
        answers = [Answer("Reverse-coded already", recoded), Answer("As given", targets(False))]
    elif kind:
        question = f"Does a high value of {headings} mean more of the trait that it names, or less?"
        answers = [Answer("More", targets(False)), Answer("Less", targets(True))]
    else:
        traits = dict.fromkeys(meaning.measure or "a trait" for meaning in doubtful.values())
        question = f"Is {headings} a rating of the {', '.join(traits)} of the person shown?"
        answers = [Answer("It is", targets(False))]
    unlikely = all(m.doubt == "aside" or (m.short and c.name == "n") for c, m in doubtful.items())
    answers.insert(0 if unlikely else len(answers), ignored)
    reading.ask(code, next(iter(doubtful)), question, *answers)
    for column in doubtful:
        column.set_aside(question)


def _target(measure: str, reverse: bool) -> str:
    return f"{measure} reversed" if reverse and measure != IGNORE else measure


def _without_other_questionnaires(
    reading: Reading, meanings: Meanings, every: Meanings
) -> Meanings:
    """A longer questionnaire has another key, so its first ten items aren't BFI-10's."""
    if not any(meaning.doubt == "questionnaire" for meaning in meanings.values()):
        return meanings
    items = [c for c, m in meanings.items() if m.doubt == "questionnaire" or m.measure in ITEMS]
    cause = "It looks like an item of a questionnaire other than TIPI and BFI-10."
    for column in items:
        column.set_aside(cause)
    if len(items) == len(meanings) and not any(column.measure for column in every):
        reading.ask("which_trait", items[0], f"{cause} Score it, and send a column for each trait.")
    return {column: meaning for column, meaning in meanings.items() if column.free}


def _settle_items(reading: Reading, columns: list[Column]) -> None:
    items = [column for column in columns if column.measure in ITEMS]
    measures = {column.measure or "" for column in items}
    traits = {column.measure for column in columns} - measures
    both = [column for column in items if trait_of(column.measure or "") in traits]
    if len(both) == len(items) and not any(column.mapped for column in items):
        for column in items:
            column.set_aside(f"Another column gives {trait_of(column.measure or '')}.")
        return
    if both:
        fault = "Items and another column give the same trait."
    elif len({ITEMS[measure].instrument for measure in measures}) > 1:
        fault = "The table has items of both TIPI and BFI-10."
    elif (missing := missing_items(measures)) and not reading.problems:
        fault = f"This is an item of a questionnaire that lacks {', '.join(missing)}."
    else:
        return
    unread = Answer("Leave the items out", {column.name: IGNORE for column in both or items})
    reading.ask("which_trait", (both or items)[0], fault, unread)


def settle_repeats(reading: Reading, meanings: Meanings) -> None:
    """Columns for one trait of one video are averaged only where each is another rater's."""
    groups = defaultdict(list)
    for column in reading.grid.columns:
        if column.measure and (column.video or column.video_column):
            groups[column.video, column.video_column, column.measure].append(column)
    if all(len(group) == 1 for group in groups.values()):
        return
    numbers = {frozenset(meanings[c].number for c in group) for group in groups.values()}
    numbered = len(numbers) == 1 and all(*numbers)
    for (_, _, measure), group in groups.items():
        if mapped := [column for column in group if column.mapped]:
            for column in group:
                if column.mapped:
                    column.rater = meanings[column].rater or str(mapped.index(column) + 1)
                else:
                    column.set_aside(f"`columns` gives {measure} to another column.")
            if len({column.rater for column in mapped}) < len(mapped):
                for column in mapped:
                    column.rater = column.name
            continue
        for column in group:
            column.rater = meanings[column].number if numbered else meanings[column].rater
        raters = {column.rater for column in group} - {None}
        for column in group.copy():
            is_mean = re.search(r"\b(mean|avg|average)\b", words(column.name))
            if is_mean and len(raters) > 1 and not column.rater:
                column.set_aside("The raters' own columns are averaged.")
                group.remove(column)
        opposed = len({column.reversed for column in group}) > 1
        if len(group) == 1:
            group[0].rater = group[0].rater or "1"
        elif opposed or len(raters) < len(group) or (numbered and _unlike_raters(group)):
            _ask_repeats(reading, group, measure, opposed)
    if numbered:
        reading.grid.notes.append("Each trait's numbered columns were averaged, as raters' are.")


def _ask_repeats(reading: Reading, group: list[Column], measure: str, opposed: bool) -> None:
    targets = {column.name: _target(measure, column.reversed) for column in group}
    answers = [
        replace(answer, columns=answer.columns | {column.name: targets[column.name]})
        for answer, column in zip(one_of(group, measure), group, strict=False)
    ]
    answers.append(Answer("Each is another rater's, or another item", targets))
    if not opposed:
        flipped = {group[1].name: _target(measure, not group[1].reversed)}
        answers.append(Answer("So, but the second is reverse-coded", targets | flipped))
    relation = "is the opposite of" if opposed else "repeats"
    question = f"This {relation} {quote(group[0].name)}. Which column gives {measure}?"
    reading.ask("which_column", group[1], question, *answers)
    for column in group[1:]:
        column.set_aside(question)


def _unlike_raters(group: list[Column]) -> bool:
    """`openness_1` and `openness_2` may be tick boxes, or two items of which one is reversed."""
    rows = [
        [number_in(cell or "") for cell in row]
        for row in zip(*(c.cells for c in group), strict=True)
    ]
    values = {value for row in rows for value in row if value is not None}
    if not values or values <= {0, 1}:
        return bool(values)
    ends = min(values) + max(values)
    for place in range(1, len(group)):
        pairs = [
            (a, b) for row in rows if (a := row[0]) is not None and (b := row[place]) is not None
        ]
        apart, mirrored = (
            sum(abs(a - b) for a, b in pairs),
            sum(abs(a + b - ends) for a, b in pairs),
        )
        if (len(pairs) >= LEAST_ROWS or not mirrored) and len(pairs) > 1 and mirrored < apart / 1.5:
            return True
    return False


def ask_which_trait(reading: Reading, unread: list[Column], groups: dict[Column, str]) -> None:
    """For a table in which nothing names a trait. One pattern covers all the groups."""
    proposed = {}
    for column in unread:
        text = max(column.parts, key=len)
        tail = re.search(r"\[[^\[\]]+\]$| - [^-]+$", text) if column in groups else None
        if trait := proposed_trait(tail[0] if tail else text):
            proposed[f"*{tail[0]}" if tail else column.name] = trait
    question = (
        f"No column names a trait. The table has {listed((c.name for c in unread), 40)}. "
        f'Say which is which in `columns`, as in {{"{unread[0].name[:80]}": "openness"}}, where * '
        "stands for any text, or declare traits of your own in `traits`."
    )
    answers = [Answer("They mean what their words suggest", proposed)] if proposed else []
    reading.ask("which_trait", None, question, *answers)

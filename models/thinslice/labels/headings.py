"""What one heading says.

A heading gives a trait only if each of its words is accounted for: the trait's name, a rater, a
range, a mark of reversal, or a word that every rating question has. Any other word may change its
meaning, as in `openness_z` or `Your own openness`, so such a heading is asked about.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache

from thinslice.core.traits import TRAITS
from thinslice.labels.instruments import ITEMS
from thinslice.labels.values import Scale

O, C, E, A, N = TRAITS  # noqa: E741
# A pattern, its trait, and whether it names the trait's low end.
NAMES = (
    (r"emotional ?instability|negative ?emotionality|neuroti[ckz]\w*|nevrosisme", N, False),
    (r"emotional(ly)? ?stab[il]\w*|emotionale stabilitat|estabilidade? emocional", N, True),
    (r"intro ?ver(sion|ted|t)", E, True),
    (r"extr[ao] ?ver(sion|ted|t|sie)|surgency", E, False),
    (r"disagreeable(ness)?|antagonism", A, True),
    (r"agreeable ?(ness)?|agreeability|vertraglichkeit|agreabilite|amabilidad", A, False),
    (r"conscientious ?(ness)?|gewissenhaftigkeit|conscienciosite", C, False),
    (r"open ?(ness ?)?to ?(new )?experiences?|open ?ness|open ?minded(ness)?|how open", O, False),
    (r"intellect( (or |and )?imagination)?|offenheit|ouverture", O, False),
)
SHORT_NAMES = {
    **{trait[:length]: (trait, False) for trait in TRAITS for length in (1, 3, 4, 5, 6)},
    **{"opn": (O, False), "imagination": (O, False), "csn": (C, False), "cns": (C, False)},
    **{"es": (N, True), "stab": (N, True), "stability": (N, True)},
}
SPELLINGS = {**{trait: (trait, False) for trait in TRAITS}, "emotionalstability": (N, True)}
SPELLINGS["emotionality"] = (N, False)
# Words for each trait's high end. They may describe it in a heading. Alone, they only propose it.
ADJECTIVES = {
    O: "open imaginative curious creative original inventive artistic adventurous ideas new",
    C: "organized organised dependable reliable disciplined careful thorough responsible efficient",
    E: "outgoing sociable talkative energetic enthusiastic assertive lively social",
    A: "friendly kind warm sympathetic cooperative trusting compassionate helpful",
    N: "anxious nervous tense moody worried stressed insecure upset easily",
}
NEUTRAL_WORDS = """
    a an the this that these them they their he she his her him is are was does do did has be being
    of in on for to as at by with about from and or who someone how what which much extent degree
    level please rate rated rating ratings score scores label labels value values answer answers
    response responses slider likert scale mean avg average overall final trait traits dimension
    domain following each apparent perceived observed impression impressions personality person
    persons individual speaker subject candidate applicant target shown depicted seen see seem
    seems seemed appear appears appeared look looks come comes across video clip recording above
    below here watch watching based indicate assess evaluate describe describes give select choose
    statement statements characteristics terms question q sq
"""
NEUTRAL = frozenset(NEUTRAL_WORDS.split())
NEUTRAL_PHRASES = re.compile(
    r"\b((would|do|did) you( (say|think|find|consider|perceive|judge|estimate))?"
    r"|you (just )?(saw|see|watched|think)|your (?=first|overall|impression|rating)|in your opinion"
    r"|(?<=you )agree( or disagree)?|first (?=impression)|after (?=watching)|how high|high (in|on)"
    r"|(?<=person )s|(?<=speaker )s|(?<=candidate )s|please (judge|estimate)"
    r"|i (see|think|find)|(not|non|un) ?reversed?|(big|b) (5|five)|neo( pi r| pi| ffi)?|ocean|ipip"
    r"|tipi|bfi( 10| 2| 44)?|(g \d+ )?s?q \d+( \d+)*)\b"
)
# Words that mark something other than a rating, such as its spread or the time that it took.
ASIDE = re.compile(
    r"\b(sd|std|stdev|stddev|se|sem|var|variance|deviation|ci|min|max|count|n|z|zscore|rank"
    r"|percentile|conf|confidence|confident|sure|certain|certainty|time|rt|order|pred|predicted"
    r"|predictions?|error|diff|notes?|comments?|text|reason|why|explain|explanation)\b"
)
REVERSED = re.compile(r"\b(reversed?|rev|inverted|inverse|inv|flipped)\b( scored| coded)?|\br$")
DIRECTION = re.compile(r"\b(re ?coded?|rec|rc|low|less|least|lack|not|non|minus|opposite|r)\b")
SELF = re.compile(r"\b(self|own|yourself|myself|ideal)\b")
RATER = re.compile(
    r"\b(?:(?:rater|annotator|coder|judge|worker|observer|reviewer|labell?er) (\d+|[b-z]|a$|a(?= "
    r"(?:open|consc|extr|agree|neuro|emot)))|r (\d+))\b"
)
ITEM_NUMBER = re.compile(r"\b(tipi|bfi(?: 10)?) (?:(?:item|q|sq|tipi|bfi) )?0*(\d+)\b(?! \d)")
OTHER_ITEM = re.compile(r"\b(bfi|ipip|tipi|neo|hexaco)( \w+){0,2} \d+( r)?$")
END = r"(-?\d+(?:\.\d+)?)"
RANGE = re.compile(rf"(?<![\w.-]){END} ?(?:-|\u2013|to|\.\.) ?{END}(?![\w-])")
ANCHORS = re.compile(
    rf"{END} ?= ?(?:(?:very |extremely )?low(?:est)?|least|not at all|strongly disagree)\b"
    rf"\D{{0,60}}?{END} ?= ?"
    r"(?:(?:very |extremely )?high(?:est)?|most|very(?: much)?|extremely|strongly agree)\b",
    re.IGNORECASE,
)

# Each role's headings without their spaces, the surest first.
ROLES = {
    "video": "video videoname videofile videofilename videopath videourl videolink videoid videos"
    " filename file filepath path clip clipname clipid",
    "subject": "subject subjectid subjects",
    "source": "source sourceid",
    "split": "split",
    "transcript": "transcript transcription",
    "rater": "rater raterid ratername annotator annotatorid coder coderid judge judgeid labeler"
    " labeller ratedby observer evaluator worker workerid prolificpid prolificid completedby"
    " emailaddress yourname reviewer",
    "trait": "trait traitname dimension attribute item variable question measure factor",
    "score": "score value rating response answer label mean",
    "left": "left leftvideo videoleft leftclip clipleft",
    "right": "right rightvideo videoright rightclip clipright",
    "winner": "winner",
    "response": "responseid respondentid assignmentid submissionid annotationid",
}
RANKED_ROLES = {
    name: (role, rank) for role, names in ROLES.items() for rank, name in enumerate(names.split())
}


@dataclass(frozen=True)
class Meaning:
    """What a heading says. With a `doubt`, `measure` is only a proposal."""

    measure: str | None = None  # a trait, or a key of ITEMS
    reversed: bool = False
    scale: Scale | None = None
    rater: str | None = None
    number: str | None = None  # the 2 of `openness_2`, which numbers a rater, an item or a video
    short: bool = False  # a letter or an abbreviation, which may stand for something else
    doubt: str | None = None  # "words", "aside", "direction", "several" or "questionnaire"


def words(text: str) -> str:
    """In lower case with single spaces: `Answer.openMindedness_r1` has five words."""
    letters = unicodedata.normalize("NFKD", re.sub(r"</?[a-z][^<>]*>", " ", text[:1000]))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def key(text: str) -> str:
    return words(text).replace(" ", "")


def bare(heading: str) -> str:
    """Without a tool's prefix or a remark in brackets."""
    return re.sub(r"(?i)^(input|answer|data|meta|metadata)\.|\(.*?\)|\[.*?\]", "", heading[:200])


def role_of(heading: str) -> tuple[str, int] | None:
    """A role other than a rating's, and its rank among that role's headings."""
    return RANKED_ROLES.get(key(bare(heading)))


def meaning_of_all(parts: tuple[str, ...], traits: tuple[str, ...]) -> Meaning:
    """What a column's headings say together: a code, say, and the question below it."""
    meanings = {part: meaning_of(part, traits) for part in parts if part}
    scale = next((each.scale for each in meanings.values() if each.scale), None)
    rater = next((each.rater for each in meanings.values() if each.rater), None)
    named = [each for each in meanings.values() if each.measure or each.doubt]
    if not named:
        return Meaning(scale=scale, rater=rater)
    best = min(named, key=lambda each: (bool(each.doubt), each.measure not in ITEMS, each.short))
    doubt = best.doubt
    for part, other in meanings.items():
        text = words(part)
        if other is best or (other.measure, other.reversed) == (best.measure, best.reversed):
            doubt = doubt or (None if other.short else other.doubt)
        elif REVERSED.search(text) or DIRECTION.search(RATER.sub("", text)):
            doubt = doubt or "direction"
        elif ASIDE.search(text):
            doubt = doubt or "aside"
        elif other.measure and not other.doubt and best.measure not in ITEMS:
            doubt = doubt or "several"
        elif SELF.search(text) or (part.count(" ") > 1 and _unexplained(text, best)):
            doubt = doubt or "words"
    return replace(best, scale=scale, rater=rater, doubt=doubt)


@lru_cache(maxsize=8192)
def meaning_of(heading: str, traits: tuple[str, ...] = ()) -> Meaning:
    """`traits` are the user's own names, which count beside the Big Five."""
    text, scale, backwards = heading[:1000], None, False
    for pattern in (ANCHORS, RANGE):
        if found := pattern.search(text):
            low, high = float(found[1]), float(found[2])
            scale, backwards = Scale(low, high) if low < high else None, low >= high
            text = text.replace(found[0], " ")
    backwards |= bool(re.search(r"\d ?=|= ?\w|\(-\)|^(-|1(00)? ?-) ?(?i:n\b|neurot|emot)", text))
    rest = words(re.sub(r"(?<=\w{6}) ?\([OCEAN]\)$", "", text))  # as in `Extraversion (E)`
    rater = found[found.lastindex or 0] if (found := RATER.search(rest)) else None
    meaning, rest = _measure_in(RATER.sub(" ", rest).strip(), traits)
    meaning = replace(meaning, scale=scale, rater=rater)
    if meaning.doubt or not meaning.measure:
        return replace(meaning, doubt="direction") if backwards and meaning.measure else meaning

    rest, marks = REVERSED.subn(" ", " ".join(NEUTRAL_PHRASES.sub(" ", rest).split()))
    numbers = re.findall(r"\d+", rest)
    # pandas and R tell repeated headings apart with a dot and a number.
    numbered = len(numbers) == 1 and rest.strip().endswith(numbers[0])
    number = numbers[0] if numbered and not re.search(r"\.\d+$", heading) else None
    meaning = replace(meaning, number=number)
    # An item that is marked as reversed may be so by its key, or may have been recoded already.
    if (
        backwards
        or DIRECTION.search(rest)
        or marks > (meaning.measure not in ITEMS)
        or (meaning.short and numbers and marks)
    ):
        return replace(meaning, doubt="direction")
    meaning = replace(meaning, reversed=meaning.reversed != bool(marks))
    if unexplained := _unexplained(rest, meaning):
        return replace(meaning, doubt="aside" if ASIDE.search(unexplained) else "words")
    computed = re.search(r"[*/^<>] ?\d|\(\d+\)", text)  # as in `openness*10` or `openness (10)`
    return replace(meaning, doubt="words") if computed or (meaning.short and numbers) else meaning


def _measure_in(text: str, traits: tuple[str, ...]) -> tuple[Meaning, str]:
    """The trait or item that the words name, and the other words."""
    # A trait's heading may go on to describe it in an item's words.
    if not re.search(r"(ness|version|icism|stability|emotionality)\b", text):
        for name, item in ITEMS.items():
            if found := re.search(item.wording, text):
                return Meaning(name), text.replace(found[0], " ")
    own = [(" ?".join(words(t).split()), t, False) for t in sorted(traits, key=len, reverse=True)]
    named: dict[tuple[str, bool], int] = {}  # where in the text each name stands
    rest = text
    for pattern, trait, opposite in (*own, *NAMES):
        if found := re.search(rf"\b({pattern})\b", rest):
            named.setdefault((trait, opposite), text.find(found[0]))
            rest = found.re.sub(" ", rest)
    if named:
        first = min(named, key=named.__getitem__)
        return Meaning(*first, doubt="several" if len(named) > 1 else None), rest

    if found := ITEM_NUMBER.search(text):
        name = f"{'tipi' if found[1] == 'tipi' else 'bfi10'}_{found[2]}"
        if name in ITEMS and (
            found[0] != "bfi 10" or found.end() == len(text) or text[-2:] == " r"
        ):
            return Meaning(name), text.replace(found[0], " ")
    if OTHER_ITEM.search(text):
        return Meaning(doubt="questionnaire"), text
    terms = NEUTRAL_PHRASES.sub(" ", text).split()
    for place, term in enumerate(terms):
        rest = " ".join(terms[:place] + terms[place + 1 :])
        remarks = REVERSED.sub("", ASIDE.sub("", rest)).split()
        short = len(terms) <= 3 and all(w in NEUTRAL or w.isdecimal() for w in remarks)
        if term in SHORT_NAMES and short and not (term in "an" and rest in ("raters", "ratings")):
            return Meaning(*SHORT_NAMES[term], short=True), rest
    for term in (text.replace(" ", ""), *terms[:30]):
        if len(term) > 5 and (near := get_close_matches(term, SPELLINGS, 1, 0.8)):
            return Meaning(*SPELLINGS[near[0]], doubt="words"), text
    return Meaning(), text


def _unexplained(text: str, meaning: Meaning) -> str:
    allowed = ADJECTIVES.get(meaning.measure or "", "").split() if not meaning.reversed else []
    terms = NEUTRAL_PHRASES.sub(" ", text).split()
    return " ".join(w for w in terms if not (w in NEUTRAL or w in allowed or w.isdecimal()))


def proposed_trait(heading: str) -> str | None:
    """The trait that a heading's adjective suggests. It is never acted on."""
    terms = set(words(heading).split())
    return next((t for t, each in ADJECTIVES.items() if terms & set(each.split())), None)

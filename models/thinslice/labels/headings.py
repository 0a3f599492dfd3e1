"""What one heading says.

A heading gives a trait only if each of its words is accounted for: the trait's name, a rater, a
range, a mark of reversal, or a word that every rating question has. Any other word may change its
meaning, as in `openness_z` or `Your own openness`, so such a heading is in doubt.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal

from thinslice.core.traits import TRAITS
from thinslice.labels.instruments import ITEMS
from thinslice.labels.values import Scale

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
    " emailaddress yourname",
    "trait": "trait traitname dimension attribute item variable question measure factor",
    "score": "score value rating response answer label mean",
    "left": "left leftvideo videoleft leftclip clipleft",
    "right": "right rightvideo videoright rightclip clipright",
    "winner": "winner",
}
ROLE_OF = {heading: role for role, headings in ROLES.items() for heading in headings.split()}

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
    statement statements characteristics terms question q sq show shows display displays
"""
NEUTRAL = frozenset(NEUTRAL_WORDS.split())
NEUTRAL_PHRASES = re.compile(
    r"\b((would|do|did) you( (say|think|find|consider|perceive|judge|estimate))?"
    r"|you (just )?(saw|see|watched|think)|your (?=first|overall|impression|rating)|in your opinion"
    r"|(?<=you )agree( or disagree)?|first (?=impression)|after (?=watching)|how high|high (in|on)"
    r"|(person|speaker|candidate) s|please (judge|estimate)|i (see|think|find)"
    r"|(not|non|un) ?reversed?|(big|b) (5|five)|neo( pi r| pi| ffi)?|ocean|ipip"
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
SELF = re.compile(r"\b(self|own|ideal)\b")
RATER = re.compile(r"\b(?:rater|annotator|coder|judge|worker|observer|r(?= \d)) (\d+|[a-z])\b")
ITEM_NUMBER = re.compile(r"\b(tipi|bfi(?: 10)?) (?:(?:item|q|sq|tipi|bfi) )?0*(\d+)\b(?! \d)")
END = r"(-?\d+(?:\.\d+)?)"
RANGE = re.compile(
    rf"(?i){END} ?= ?(?:(?:very |extremely )?low(?:est)?|least|not at all|strongly disagree)\b"
    rf"\D{{0,60}}?{END} ?= ?"
    r"(?:(?:very |extremely )?high(?:est)?|most|very(?: much)?|extremely|strongly agree)\b"
    rf"|(?<![\w.-]){END} ?(?:-|\u2013|to|\.\.) ?{END}(?![\w-])"
)
# Signs that a heading's values were computed, or run backwards: `openness*10`, `1-neuroticism`.
SYMBOLS = re.compile(r"[=*^]|[/<>] ?\d|\((-|\d+)\)|^(-|\d+ ?-) ?(?i:n\b|neurot|emot)")


@dataclass(frozen=True)
class Meaning:
    """What a heading says. With a `doubt`, `measure` is only a proposal."""

    measure: str | None = None  # a trait, or a key of ITEMS
    reversed: bool = False
    doubt: Literal["short", "aside", "direction", "words"] | None = None
    scale: Scale | None = None
    rater: str | None = None

    @property
    def is_certain(self) -> bool:
        return bool(self.measure) and not self.doubt


def words(text: str) -> str:
    """In lower case with single spaces: `Answer.openMindedness_r1` has five words."""
    letters = unicodedata.normalize("NFKD", text[:1000])
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def key(text: str) -> str:
    return words(text).replace(" ", "")


def bare(heading: str) -> str:
    """Its words, without a tool's prefix or a remark in brackets."""
    return words(re.sub(r"(?i)^(input|answer|data|meta(data)?)\.|\(.*\)|\[.*\]", "", heading[:200]))


def role_of(*parts: str) -> str | None:
    """In a header of several rows the last decides, since there pandas names its index."""
    return next(filter(None, (ROLE_OF.get(key(bare(part))) for part in reversed(parts))), None)


def meaning_of_all(parts: tuple[str, ...], traits: tuple[str, ...]) -> Meaning:
    """A column's headings are read as one, but for a tool's code such as `vidA_3`."""
    marked = [
        part
        for part in parts
        if " " in part
        or meaning_of(part, traits).is_certain
        or any(mark.search(words(part)) for mark in (ASIDE, REVERSED, DIRECTION, SELF))
    ]
    meaning = meaning_of(" : ".join(marked), traits)
    return meaning if meaning.measure else meaning_of(" : ".join(filter(None, parts)), traits)


@lru_cache(maxsize=8192)
def meaning_of(heading: str, traits: tuple[str, ...] = ()) -> Meaning:
    """`traits` are the user's own names, which count beside the Big Five."""
    text = re.sub(r"</?[a-z][^<>]*>|(?<=\w{6}) ?\([OCEAN]\)$", " ", heading[:1000])
    ranges = {tuple(float(end) for end in ends if end) for ends in RANGE.findall(text)}
    text = RANGE.sub(" ", text)
    rater = next(iter(RATER.findall(words(text))), None)
    meaning, rest = _measure_in(" ".join(RATER.sub("", words(text)).split()), traits)
    scales = [Scale(*ends) for ends in ranges if ends[0] < ends[1]]
    meaning = replace(meaning, scale=scales[0] if scales else None, rater=rater)
    if not meaning.measure:
        return meaning
    rest, marks = REVERSED.subn(" ", " ".join(NEUTRAL_PHRASES.sub(" ", rest).split()))
    item = ITEMS.get(meaning.measure)
    # An item that is marked as reversed may be so by its key, or may have been recoded already.
    if DIRECTION.search(rest) or marks > (item is None) or len(scales) < len(ranges):
        return replace(meaning, doubt="direction", reversed=(item or meaning).reversed)
    adjectives = "" if meaning.reversed else ADJECTIVES.get(meaning.measure, "")
    unknown = set(rest.split()) - NEUTRAL - set(adjectives.split())
    meaning = replace(meaning, reversed=meaning.reversed != bool(marks))
    if ASIDE.search(rest) or (unknown and meaning.doubt == "short"):
        return replace(meaning, doubt="aside")
    if not all(map(str.isdecimal, unknown)) or SYMBOLS.search(text) or len(scales) > 1:
        return replace(meaning, doubt="words")
    return meaning


def _measure_in(text: str, traits: tuple[str, ...]) -> tuple[Meaning, str]:
    """The trait or item that the words name, and the other words."""
    # A trait's heading may go on to describe it in an item's words.
    if not re.search(r"(ness|version|icism|stability|emotionality)\b", text):
        for name, item in ITEMS.items():
            if re.search(item.wording, text):
                return Meaning(name), re.sub(item.wording, " ", text, count=1)
    own = [(" ?".join(words(t).split()), t, False) for t in sorted(traits, key=len, reverse=True)]
    named: list[tuple[str, bool]] = []
    rest = text
    for pattern, trait, opposite in (*own, *NAMES):
        rest, count = re.subn(rf"\b({pattern})\b", " ", rest)
        named += [(trait, opposite)] * count
    if named:
        return Meaning(*named[0], doubt="words" if len(set(named)) > 1 else None), rest
    if found := ITEM_NUMBER.search(text):
        name = f"{'tipi' if found[1] == 'tipi' else 'bfi10'}_{found[2]}"
        if name in ITEMS and (found[0] != "bfi 10" or text[found.end() :] in ("", " r")):
            return Meaning(name), text.replace(found[0], " ")
    terms = NEUTRAL_PHRASES.sub(" ", text).split()
    for term in filter(SHORT_NAMES.get, terms if len(terms) <= 3 else ()):
        rest = " ".join(each for each in terms if each != term)
        remarks = REVERSED.sub("", ASIDE.sub("", rest)).split()
        if all(word in NEUTRAL or word.isdecimal() for word in remarks):
            return Meaning(*SHORT_NAMES[term], doubt="short"), rest
    spellings = SPELLINGS | {key(trait): (trait, False) for trait in traits}
    for term in (text.replace(" ", ""), *terms[:30]):
        if len(term) > 5 and (near := get_close_matches(term, spellings, 1, 0.8)):
            trait, opposite = spellings[near[0]]
            return Meaning(trait, opposite, "words"), text
    return Meaning(), text

"""The vocabulary of English answer scales.

A ladder lists phrases from lowest to highest, one rung a line (a final | continues it). Phrases on
one rung have no agreed order, so a question that uses two of them is left to the user.
"""


def _ladder(rungs: str, lowest: int = 0) -> dict[str, int]:
    lines = enumerate(rungs.strip().replace("|\n", "|").splitlines(), lowest)
    return {phrase.strip(): rank for rank, line in lines for phrase in line.split("|")}


# These qualify any word: "very | satisfied", "no | pain", "rarely | true". "" is the word alone.
DEGREE = _ladder(
    """
    not at all | none at all | no at all | not in the least | never
    not | no | none | absent | do not | does not
    not very | not so | not too | not really | not that | not much | not very much |
        not particularly
    hardly | barely | hardly at all | very little | very slightly | very mild | minimal | very small
    slightly | slight | a little | little | a little bit | a bit | mildly | mild |
        minor | small | low
    somewhat | some | tend to | partly | partially | sort of | kind of
    moderately | moderate | fairly | rather | a moderate amount | a fair amount | medium | average
    | quite | mostly | pretty | quite a bit | quite a lot | considerably | moderately severe | large
    very | strongly | highly | much | a lot | lots | severe | severely | major | great |
        high | serious
    very much | very much so | very strongly | very severe | a great deal | very large | very great
    extremely | extreme | completely | totally | absolutely | entirely | definitely |
        fully | exactly
    """,
    lowest=-3,
)
DEGREE |= {"certainly": DEGREE["definitely"], "probably": DEGREE["somewhat"]}
FREQUENCY = _ladder(
    """
    never | none | none at all | at no time | not at all | no
    almost never | hardly ever | very rarely | very seldom | never or almost never | usually not
    rarely | seldom | infrequently | a little | not often | not very often | rarely or none
    occasionally | once in a while | now and then | from time to time
    sometimes | some | less than half
    about half | half | a good bit | more than half
    fairly often | quite often
    often | frequently | regularly
    very often | very frequently | usually | most | mostly
    almost always | nearly always | almost all | almost every time | very often or always
    always | all | every time | constantly
    """
)
# These are whole answers.
WHOLE_ANSWERS = (
    _ladder(
        """
        definitely not | definitely no | definitely would not | definitely will not
        probably not | probably no | probably would not | probably will not
        no | n | nay | false | wrong | incorrect | fail | failed | absent | unchecked | not selected
        maybe | might or might not | possibly | perhaps | undecided | sometimes | somewhat |
            partly | some | some of them
        yes | y | yea | true | right | correct | pass | passed | present | checked | selected
        probably | probably yes | probably would | probably will
        very probably
        definitely | definitely yes | definitely would | definitely will
        """
    ),
    _ladder(
        """
        terrible | awful | extremely poor | extremely bad | unacceptable
        very poor | very bad | far below average
        poor | bad | unsatisfactory
        below average | somewhat below average | needs improvement
        fair
        average | acceptable | ok | okay | satisfactory | adequate | neutral | neither good nor poor
        above average | somewhat above average
        good
        very good | far above average | great
        excellent
        outstanding | exceptional
        """
    ),
    _ladder(
        """
        none
        very low
        low
        medium | moderate | average | normal
        high
        very high
        critical | essential
        """
    ),
    _ladder(
        """
        never | not at all
        several days | some days
        more than half the days | more than half of the days
        nearly every day | almost every day | most days
        daily | every day
        """
    ),
    # "Too long" and "too hard" are left out, since people write them as comments.
    _ladder(
        """
        far too little | much too little | far too few | far too low | much too low
        too little | too few | too low | not enough
        about right | just right | just about right | right amount | about right amount
        too much | too many | too high
        far too much | much too much | far too many | far too high | much too high
        """
    ),
    _ladder("false\nmostly false\nneither true nor false | neither\nmostly true\ntrue"),
    _ladder(
        """
        rarely or none of the time
        some or a little of the time
        occasionally or a moderate amount of time | occasionally or a moderate amount of the time
        most or all of the time | all of the time
        """
    ),
    _ladder(
        """
        does not describe me
        describes me slightly well
        describes me moderately well
        describes me very well
        describes me extremely well
        """
    ),
    _ladder("non | nein | nee\noui | ja | sí | si | sim") | {"no": 0, "não": 0},
)
# Times a year, for the rates that name no number.
RATES = {"never": 0, "not at all": 0, "once or twice": 2, "rarely": 6, "less often": 6}
RATES |= {"some days": 130, "several days": 130, "most days": 300, "daily or almost daily": 350}
MIDPOINTS = (
    "neutral",
    "undecided",
    "uncertain",
    "about the same",
    "the same",
    "no change",
    "mixed",
)
BEYOND_DEGREE = (
    "essential",
    "absolutely essential",
    "unable to do",
    "cannot do at all",
    "cannot do",
)
# The low end's word, and the high end's. Others are found by a prefix: un-, dis-, in-.
OPPOSITES = {
    "disagree": "agree",
    "dissatisfied": "satisfied",
    "unsatisfied": "satisfied",
    "unlikely": "likely",
    "unimportant": "important",
    "untrue": "true",
    "false": "true",
    "difficult": "easy",
    "hard": "easy",
    "bad": "good",
    "poor": "good",
    "worse": "better",
    "negative": "positive",
    "oppose": "support",
    "unhappy": "happy",
    "less": "more",
    "lower": "higher",
}
OPPOSITES |= {f"in{word}": word for word in ("accurate", "appropriate", "effective", "secure")}
OPPOSITES |= {f"un{word}": word for word in ("acceptable", "comfortable", "familiar", "helpful")}
OPPOSITES |= {f"un{word}": word for word in ("characteristic", "clear", "fair", "safe", "pleasant")}
OPPOSITES |= {f"dis{word}": word for word in ("approve", "like", "trust")}
# Words that say nothing about an answer's place.
FILLERS = (
    r"\b(of the time|the time|(of|to|for) me|to an?|to (?=some)|(?<=not )an?|extent|degree"
    r"|of|i|me)\b"
)
SYNONYMS = {"importance": "important", "problems": "problem", "difficulties": "difficulty"}
SYNONYMS |= {"favor": "support", "favour": "support"}
NUMBER_WORDS = {"once": "1", "twice": "2", "one": "1", "two": "2", "three": "3", "four": "4"}
NUMBER_WORDS |= {"five": "5", "six": "6", "seven": "7", "eight": "8", "nine": "9", "ten": "10"}

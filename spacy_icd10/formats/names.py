"""The names that offices give their columns, in English and French, and the role that each suggests."""

import re
import unicodedata
from functools import lru_cache

LETTERS = "abcdefgh"
LINES = tuple(f"line_{letter}" for letter in LETTERS)
INTERVALS = tuple(f"interval_{letter}" for letter in LETTERS)
CAUSES = (*LINES, "part2", "text", "code_line")
# Columns of age whose name gives the unit, from the largest.
AGE_PARTS = {
    "age_months": "months?|mos?|mths?|mois",
    "age_weeks": "weeks?|wks?|semaines?",
    "age_days": "days?|jours?",
    "age_hours": "hours?|hrs?|heures?",
    "age_minutes": "minutes?|mins?",
}
# Dates in a column for each part. The year of death has the role "year".
DATE_PARTS = ("birth_year", "birth_month", "birth_day", "death_month", "death_day")

_DEATH = "(?:(?:of|at)?death|(?:de|du|au)?deces)"
_PERSON = "(?:decedents?|decd|deceased|dec|patient|pt|person|infant|child|baby|death)?"
_DATE = "(?:date(?:time)?|dt)"
_BIRTH = "(?:of)?birth"
_AGE = f"{_PERSON}(?:calc(?:ulated)?|reported)?age{_DEATH}?(?:in|en)?"
_CAUSE = (
    f"(?:(?:immediate|primary|antecedent|underlying)?(?:causes?{_DEATH}?|cod)|deathcause|causes?delamort)"
)
_TEXT = "(?:texte?|txt|literal|desc|description|string|libelle)?"
_PART1 = "(?:part(?:ie)?)?(?:1|i)"
_PART2 = "(?:part(?:ie)?(?:2|ii)|ii)"
_INTERVAL = (
    "(?:approx(?:imate)?|time)?(?:interval(?:le)?|duration|onset(?:todeath)?(?:interval)?|delai|duree)"
    "(?:betweenonsetanddeath|onsettodeath)?"
)
_DUE_TO = (
    "(?:cause|cod)?(?:dueto(?:or(?:as)?a?consequenceof)?|(?:or)?(?:asa)?consequence(?:of)?|causedby|secondaryto"
    "|due?a(?:ouconsecuti(?:f|ve)a)?|consecuti(?:f|ve)a|suitea|consequencede)"
)
_EARLIER = f"(?:(?:antecedent|intermediate|intervening){_CAUSE}|causes?(?:antecedente|intermediaire)s?)"
_LINE = re.compile(
    f"(?:{_CAUSE}|{_EARLIER}|{_DUE_TO})?{_TEXT}"
    f"(?:{_PART1})?(?:line|ligne|linha|dueto)?(?:1|i)?([a-h1-8]){_TEXT}"
)
_LINE_INTERVAL = re.compile(f"{_INTERVAL}(.+)|(.+?){_INTERVAL}")
_NUMBERED = re.compile(r"(.+?)(?:line|ligne)?(?:\d\d?|[a-h])")
_LETTER_FIRST = re.compile(r"\W*(?:part(?:ie)?\W*)?(?:[1i]\W*)?(?:line\W*)?([a-h])\W+(.+)", re.I | re.S)
_EXPLANATION = re.compile(r"\((?:[^()]*[/=][^()]*|(?:[^() ]+ ){3}[^()]*)\)\W*$")

# A column that continues Part I, with its number or letter. Which line it is depends on its neighbours.
FOLLOWING = re.compile(f"(?:{_DUE_TO}|{_EARLIER})(?:line|ligne)?(\\d\\d?|[a-h])?")
BARE_INTERVAL = re.compile(f"{_INTERVAL}\\d?")
SECTION = re.compile(f"{_CAUSE}?{_TEXT}part(?:ie)?(?:1|i|2|ii){_CAUSE}?{_TEXT}")
AGE_GROUP = re.compile("age(?:group|grp|band|range|cat|category|class)|(?:tranche|classe|groupe)d?age")
# What pandas, polars, R and Excel call a column that has no name.
_UNNAMED = re.compile(r"\s*|unnamed: \d+|__unnamed__\d+|_duplicated_\d+|\.\.\.\d+|x(\.\d+)?|none|nan", re.I)

# Names are matched in lower case, without accents, spaces or punctuation.
_NAMES = {
    "id": "id|docid|fileno|sfn|key|identifiant|certificate?"
    "|(?:numero|num|no?)(?:de|du)?(?:certificat|dossier)"
    "|(?:death)?(?:cert|certificate?|record|case|death|statefile)(?:id|identifier|key|no|num|number)|numero",
    "age": f"{_AGE}(?:completed|lastbirthday)?(?:y|yrs?|years?|ans|annees|value|num(?:ber)?)?|idade"
    f"|{AGE_GROUP.pattern}",
    "age_unit": f"{_AGE}(?:units?(?:ofmeasure)?|uom|type|unite|measure)(?:code)?"
    "|unit(?:e|s)?(?:of|d|del)?age",
    **{
        role: f"(?:{_AGE}|(?:age)?(?:if)?under1(?:year|day))(?:{unit})|(?:{unit})(?:old|ofage|lived|oflife)"
        for role, unit in AGE_PARTS.items()
    },
    "sex": f"{_PERSON}(?:sex[eo]?|gender|genre){_DEATH}?",
    "manner": f"manner{_DEATH}?(?:code|desc)?|deathmanner|mod|mode{_DEATH}?|typededeces"
    f"|circonstances?(?:apparentes?)?{_DEATH}?",
    "year": f"(?:year|annee)(?:{_DEATH}|coded)?|death(?:year|yr)|dod(?:year|yr)|yod",
    "date": f"{_PERSON}(?:{_DATE}{_DEATH}|death{_DATE}|dod|{_DATE}?died(?:on)?)|dtobito",
    "birth_date": f"{_PERSON}(?:{_DATE}{_BIRTH}|birth{_DATE}|dob|{_DATE}?born(?:on)?)"
    "|date(?:de)?naissance|ddn|dtnasc",
    **{
        f"{event}_{part}": f"{_PERSON}(?:(?:{event}|{short})(?:{names})|(?:{names})(?:of)?{event})"
        for event, short in (("birth", "dob"), ("death", "dod"))
        for part, names in (("year", "year|yr"), ("month", "month|mo"), ("day", "day|dy"))
        if f"{event}_{part}" in DATE_PARTS
    },
    "pregnancy": f"pregnan(?:cy|t)(?:status|checkbox)?{_DEATH}?|preg|iffemale|grossesse|enceinte",
    "tobacco": "tobac|tabac|(?:did)?tobacco(?:use)?(?:contribut[a-z]*)?",
    "transport_role": "transprt|transport(?:ation)?(?:injury)?role|roleintransport"
    "|iftransportationinjury[a-z]*",
    "injury_date": "date(?:of)?injury|injurydate|date(?:du|dela|del)?(?:traumatisme|blessure|accident)",
    "line_a": f"(?:immediate|direct){_CAUSE}{_TEXT}|cause(?:immediate|directe){_DEATH}?"
    f"|{_CAUSE}?{_TEXT}part(?:ie)?(?:1|i){_CAUSE}?{_TEXT}|diseaseorconditiondirectlyleading[a-z]*",
    "line_b": _EARLIER,
    "part2": f"(?:{_CAUSE}?{_TEXT}(?:line|linha)?(?:{_PART2}|other)(?<!^other)"
    f"|(?:{_PART2}|2)?{_CAUSE}?other(?:sig[a-z]*|(?:contribut(?:ing|ory))?(?:conditions?|causes?)[a-z]*"
    "|contribut(?:ing|ory)factors?)"
    f"|{_PART2}?(?:significant|contributing|contributory|secondary)(?:conditions?|factors?|{_CAUSE})"
    f"|{_PART2}?(?:autres?(?:etats?morbides?|causes?)[a-z]*|causes?(?:associee|contributive)s?)"
    f"|osc|contrib(?:uting|utory)?|other(?=text|literal)){_TEXT}",
    "text": f"(?:primary|death)?(?:causes?(?:{_DEATH}|delamort|principale)?|cod){_TEXT}"
    "|text|texte|libelle|literal|literaltext|rawtext|textline|linetext",
    "code_line": "codeline",
    "injury": "injury(?:desc|description|text)?|descriptionof(?:the)?injury|howinj"
    "|(?:describe|descriptionof)?how(?:the)?injuryoccurred"
    "|(?:description|circonstances?)(?:du|dela|del)(?:traumatisme|blessure|accident)",
    "line": "(?:cause|cod)?(?:line|ligne)(?:nb|id|no|num|number|type|letter|label)?"
    "|(?:numero|num|no?)(?:de)?ligne",
    "part": "part(?:ie|no|num|number)?|section",
    "state": "d?state(?:code)?|stateofdeath|deathstate|jurisdiction(?:id)?",
    "void": "void",
    "void_reason": "voidreason",
    "gold_codes": "goldcodes?",
    "gold_underlying": "goldunderlying(?:cause)?|uccode",
    "codes": "(?:icd|icd10)?codes|icd10(?:code)?",
    "underlying_cause": f"underlying(?:cause(?:ofdeath)?)?(?:code)?|ucod|acmeuc|causeinitiale{_DEATH}?",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _NAMES.items()}
ROLES = tuple(dict.fromkeys([*_NAMES, *LINES, *INTERVALS, "ignore"]))


def plain_name(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name[:200]).lower() if c.isalnum())


def is_unnamed(name: str) -> bool:
    return _UNNAMED.fullmatch(name) is not None


def _line_letter(plain: str) -> str | None:
    match = _LINE.fullmatch(plain)
    if match is None or len(plain) == 1 or plain.isdigit() or plain == "code":
        return None
    return LETTERS[int(match[1]) - 1] if match[1].isdigit() else match[1]


def _plain_role(plain: str) -> str | None:
    for role, pattern in _PATTERNS.items():
        if pattern.fullmatch(plain):
            return role
    if (numbered := _NUMBERED.fullmatch(plain)) and _PATTERNS["part2"].fullmatch(numbered[1]):
        return "part2"
    if letter := _line_letter(plain):
        return f"line_{letter}"
    if interval := _LINE_INTERVAL.fullmatch(plain):
        line = interval[1] or interval[2]
        if letter := _line_letter("cause" + line) or _line_letter(line):
            return f"interval_{letter}"
    return None


def role_of(name: str) -> str | None:
    """The role that a column's name suggests on its own."""
    return _role_of(name[:200])


@lru_cache(4096)
def _role_of(name: str) -> str | None:
    if role := _plain_role(plain_name(name)):
        return role
    if (short := _EXPLANATION.sub("", name)) != name:  # "Sex (M/F)"
        return role_of(short)
    if lettered := _LETTER_FIRST.fullmatch(name):  # "(a) Immediate cause"
        rest = lettered[2]
        is_line = role_of(rest) in (*LINES, "text", "underlying_cause") or "leadingto" in plain_name(rest)
        if is_line or FOLLOWING.fullmatch(plain_name(rest)):
            return f"line_{lettered[1].lower()}"
    return None

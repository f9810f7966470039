"""Certificates are written as coders write them: / between lines, * before Part II, ^ before the injury
description. After a code, ~ says that it is remote, ! that it is primary, and = that it was typed."""

import random

import pytest

from spacy_icd10.certificate import INJURY, PART2, Facts
from spacy_icd10.codes import external
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.mortality.edits import Dropped, Origin, apply_edits
from spacy_icd10.mortality.mentions import Mention

DAY = 1 / 365.25


def read(text):
    mentions, slot = [], 0
    for token in text.split():
        if token in "/*^":
            slot = {"/": slot + 1, "*": PART2, "^": INJURY}[token]
        else:
            mentions.append(Mention(token.rstrip("~!="), slot, slot, *(mark in token for mark in "~!=")))
    return mentions


def edit(text, code_set="us", **facts):
    mentions, _ = apply_edits(read(text), Facts(**facts), get_code_set(code_set))
    words, slot = [], 0
    for mention in mentions:
        if mention.slot != slot:
            words.append({PART2: "*", INJURY: "^"}.get(mention.slot, "/"))
        words.append(mention.code)
        slot = mention.slot
    return " ".join(words)


@pytest.mark.parametrize(
    ("given", "manner", "edited"),
    [
        ("T71 W76", "suicide", "T71 X70"),
        ("T71 W76", "homicide", "T71 X91"),
        ("T71 W76", None, "T71 W76"),
        ("T71 W76 / X84", None, "T71 X70"),
        ("T71 X70", "accident", "T71 W76"),
        ("T75.1 W69", "undetermined", "T75.1 Y21"),
        ("T07 / W13", "suicide", "T07 / X80"),
        ("T07 / W19", "suicide", "T07 / X80"),
        ("T07 / V05.9", "suicide", "T07 / X81"),
        ("T07 / V47.5", "suicide", "T07 / X82"),
        ("T07 / V03.1", "homicide", "T07 / Y03"),
        ("S09.9 / W22", "homicide", "S09.9 / Y00"),
        ("T30.0 / X00", "homicide", "T30.0 / X97"),
        ("T75.4 W87", "suicide", "T75.4 X83"),
        ("S21.9 W34", "legal intervention", "S21.9 Y35.0"),
        ("T07 W40", "war", "T07 Y36.2"),
        ("T54.2", "homicide", "T54.2 X86"),
        # Part II states no intent, and what stands there beside the fatal event stays what it is.
        ("T40.4 X42 * X84", None, "T40.4 X42 * X84"),
        ("T40.4 X42 * X84", "accident", "T40.4 X42 * X84"),
        ("T71 W76 * W19", "suicide", "T71 X70 * W19"),
        ("T71 W76 * T43.6", "suicide", "T71 X70 * T43.6 X61"),
        ("S01.9 W34 * T43.6", "homicide", "S01.9 X95 * T43.6 X41"),
        # One event from several mentions
        ("S01.9 W34 ^ X84 W32", None, "S01.9 X72"),
        ("S01.9 W34 ^ S01.9 X72", "suicide", "S01.9 X72 ^ S01.9"),
        ("T01.9 W34 ^ Y35.0", "homicide", "T01.9 Y35.0"),
        ("S21.9 W34 ^ Y35.7", "homicide", "S21.9 Y35.0"),
        ("S21.9 W33 ^ Y35.0", "homicide", "S21.9 Y35.0"),
        ("S21.9 W26 ^ Y09", None, "S21.9 X99"),
        ("S06.5 / W19 ^ W10", "accident", "S06.5 / W10"),
        ("S72.0 / W18 ^ W01", "accident", "S72.0 / W01"),
        ("T07 / V89.2 ^ V47.5", "accident", "T07 / V47.5"),
        ("T07 / V29.9 ^ V23.4", "accident", "T07 / V23.4"),
        ("T75.1 W74 ^ W67", "accident", "T75.1 W67"),
        ("T59.8 X47 / X00", "accident", "T59.8 / X00"),
        ("T58 X47 ^ X00", "accident", "T58 X00"),
        ("T59.8 X09 / X00", "accident", "T59.8 / X00"),
        ("T30.0 T58 X47", "accident", "T30.0 T58 X09"),
        ("T71 W84 / T59.8 X47", "suicide", "T71 / T59.8 X67"),
        ("T07 / X84 * T51.0", "suicide", "T07 / X84 * T51.0 X65"),
        # Poisonings
        ("T40.4", "accident", "T40.4 X42"),
        ("T40.1", "natural", "T40.1 X42"),
        ("T40.4 X42 T43.6 X41", "accident", "T40.4 X44 T43.6"),
        ("T50.9 X44 T40.4 T40.1", "accident", "T50.9 X42 T40.4 T40.1"),
        ("T50.9 X44 ^ T40.4 X42", "accident", "T50.9 X42 ^ T40.4"),
        ("T40.4 T51.0", "accident", "T40.4 X42 T51.0 X45"),
        ("T50.9 T51.0", "accident", "T50.9 X44 T51.0 X45"),
        ("T51.0 / T50.9 X44 ^ T51.0 X45", "accident", "T51.0 X45 / T50.9 X44 ^ T51.0"),
        ("T40.1 X42 * T42.4", "accident", "T40.1 X42 * T42.4 X41"),
        ("T50.9 X44 * T40.2 X42 T40.3", "accident", "T50.9 X42 * T40.2 T40.3"),
        ("T39.1 X40 / X84", None, "T39.1 X60"),
        ("T65.9 X49 / T60.0", "suicide", "T65.9 / T60.0 X68"),
        ("T50.9 X44 / T60.0 X48", "suicide", "T50.9 / T60.0 X68"),
        ("T45.5 Y44.2", "natural", "T45.5 Y44.2"),
        ("T63.0", "accident", "T63.0 X20"),
        ("T75.1 W74 * T51.0", "accident", "T75.1 W74 * T51.0 X45"),
        ("F14.1 ^ F19.1", "accident", "F14.1 T40.5 X42 ^ F19.1 T50.9"),
        ("F14.1 ^ F19.1", "natural", "F14.1 ^ F19.1"),
        ("F14.1", "accident", "F14.1"),
        ("T40.4 * F14.9 ^ F19.1", "accident", "T40.4 X42 * F14.9 ^ F19.1"),
        # An injury with no event
        ("S72.0", "accident", "S72.0 X59.0"),
        ("S72.0", None, "S72.0 X59.0"),
        ("G30.9 * S72.0", "natural", "G30.9 * S72.0 X59.0"),
        ("T07", "accident", "T07 X59.9"),
        ("S22.4", "homicide", "S22.4 Y09"),
        ("T07", "suicide", "T07 X84"),
        ("T07", "undetermined", "T07 Y34"),
        ("S72.0 / X59.9", "accident", "S72.0 / X59.0"),
        ("T75.1", "accident", "T75.1 W74"),
        ("T17.9 W80 / S72.0", "accident", "T17.9 W80 / S72.0 X59.0"),
        ("T71 / T51.0", "accident", "T71 W84 / T51.0 X45"),
        ("T71 / T40.2", "suicide", "T71 / T40.2 X62"),
        ("T90.5", "accident", "T90.5 Y86"),
        ("T81.4 Y83.9", "natural", "T81.4 Y83.9"),
        ("S72.0 / M81.9", "natural", "M80.9 / M81.9"),
        ("S72.9 / C79.5", None, "M84.4 / C79.5"),
        ("S72.0 * M81.9", "accident", "S72.0 X59.0 * M81.9"),
        # Bleeding
        ("I62.0 / W19", "natural", "S06.5 / W19"),
        ("I62.0", "accident", "S06.5 X59.9"),
        ("I62.0", "natural", "I62.0"),
        ("I60.9 ^ W18", "accident", "S06.6 ^ W18"),
        ("I61.9 / I11.9 * S09.9 ^ W19", "accident", "I61.9 / I11.9 * S09.9 ^ W19"),
        ("I60.9 / T43.6", "accident", "I60.9 / T43.6 X41"),
        ("I62.0 * W19~", "natural", "I62.0 * Y86"),
        ("S72.0 / W19 / I61.9", "accident", "S72.0 / W19 / I61.9"),
        ("J94.2 / S21.9 W26", "homicide", "S27.1 / S21.9 X99"),
        ("R09.0 / W76", "suicide", "T71 / X70"),
        # Late effects
        ("J18.9 / G82.5 / S11.9~ W34~", "homicide", "J18.9 / T91.3 / T91.0 Y87.1"),
        ("S06.9~ / V89.2", "accident", "T90.5 / Y85.0"),
        ("S06.9 / W19~", "accident", "T90.5 / Y86"),
        ("S09.9~ ^ W19 S09.9", "accident", "T90.9 ^ Y86 T90.9"),
        ("S06.5 / W19 * S72.0~", "accident", "S06.5 / W19 * T93.1 Y86"),
        ("S72.0 / W19 / G81.9 / S06.9~", "accident", "S72.0 / W19 / G81.9 / T90.5 Y86"),
        ("G93.1 / T40.1~ X42~", "accident", "G93.1 / T96 Y86"),
        ("J69.0 / I64~", "natural", "J69.0 / I69.4"),
        ("G81.9~ / I63.9", "natural", "G81.9 / I69.3"),
        ("I63.9 * G81.9~", "natural", "I63.9 * G81.9"),
        ("I05.0 / I00~", None, "I05.0 / I09.9"),
        ("I50.9 / I21.9~", None, "I50.9 / I25.8"),
        ("J96.9 / A16.2~", None, "J96.9 / B90.9"),
        ("J96.9 / A80.9~", None, "J96.9 / B91"),
        ("I50.9 * J18.9~", None, "I50.9 * J18.9"),
        # What a coder typed stands.
        ("T40.4= X42=", "suicide", "T40.4 X42"),
        ("T40.4= T43.6= X42=", "accident", "T40.4 T43.6 X42"),
        ("I62.0= / W19=", "accident", "I62.0 / W19"),
        ("S72.0=", "accident", "S72.0 X59.0"),
        ("C34.9= / C61=", None, "C34.9 / C61"),
        # Cancers
        ("C34.9 / C61", None, "C78.0 / C61"),
        ("C34.9! / C61", None, "C34.9 / C61"),
        ("C34.9 * C61", None, "C34.9 * C61"),
        ("C34.9 / C91.1", None, "C34.9 / C91.1"),
        ("C22.9 * C18.9", None, "C78.7 * C18.9"),
        ("C71.9 / C34.9", None, "C79.3 / C34.9"),
        ("C71.9 * C50.9", None, "C71.9 * C50.9"),
    ],
)
def test_by_the_manner_and_the_other_codes(given, manner, edited):
    assert edit(given, manner=manner) == edited


@pytest.mark.parametrize(
    ("given", "facts", "edited"),
    [
        ("T07 / V47.9", {"transport_role": "driver"}, "T07 / V47.5"),
        ("T07 / V23.9", {"transport_role": "passenger"}, "T07 / V23.5"),
        ("T07 / V49.6", {"transport_role": "driver"}, "T07 / V49.4"),
        ("T07 / V43.6", {"transport_role": "driver"}, "T07 / V43.6"),
        ("T07 / V89.2", {"transport_role": "driver"}, "T07 / V89.2"),
        ("T07 / V89.2", {"transport_role": "pedestrian"}, "T07 / V09.2"),
        ("T07 / V49.9", {"transport_role": "pedestrian"}, "T07 / V03.1"),
        ("J18.9 / S06.9 / V89.2", {"years_since_injury": 3}, "J18.9 / T90.5 / Y85.0"),
        ("J18.9 / S06.9 / V89.2", {"years_since_injury": 0.9}, "J18.9 / S06.9 / V89.2"),
        ("J18.9 / I64", {"intervals": ((0, 0.01), (1, 4))}, "J18.9 / I69.4"),
        ("G81.9 / I63.9", {"intervals": ((0, 2),)}, "G81.9 / I69.3"),
        ("I64 / I10", {"intervals": ((1, 20),)}, "I64 / I10"),
        ("I21.9", {"intervals": ((0, 0.2),)}, "I25.8"),
        ("I21.9", {"intervals": ((0, 28 * DAY),)}, "I21.9"),
        ("A16.2", {"intervals": ((0, 3),)}, "A16.2"),
        ("T51.0 X45", {"intervals": ((0, 10),)}, "T51.0 X45"),
        ("A41.9", {"age": 5 * DAY}, "P36.9"),
        ("A41.9", {"age": 28 * DAY}, "A41.9"),
        ("A41.9", {"age": 20 * DAY, "intervals": ((0, 2 * DAY),)}, "A41.9"),
        ("J18.9", {"age": 0}, "J18.9"),
        ("J96.9 / P07.2", {"age": 0}, "P28.5 / P07.2"),
        ("J96.9 / Q91.3", {"age": 0}, "P28.5 / Q91.3"),
        ("I67.8", {"age": 0}, "P91.6"),
        ("J96.9 / Q91.3", {"age": 60 * DAY}, "J96.9 / Q91.3"),
        ("J96.9 / Q91.3", {}, "J96.9 / Q91.3"),
        ("A35", {"age": 8 * DAY}, "A33"),
        ("N17.9", {"age": DAY}, "N17.9"),
        ("N17.9", {"age": DAY, "code_set": "who"}, "P96.0"),
        ("T68 X31", {"age": DAY}, "P80.9"),
        ("T68 X31", {"age": DAY, "manner": "accident"}, "T68 X31"),
        ("P07.2 / O45.9", {"age": DAY}, "P07.2 / P02.1"),
        ("J96.9 / P07.2", {}, "P28.5 / P07.2"),
        ("P22.0 / P91.6", {"age": 60}, "J80 / G93.1"),
        ("P36.9", {"age": 60}, "P36.9"),
        ("G80.9 / P91.6", {"age": 12}, "G80.9 / P91.6"),
        ("D65 / P02.1", {"age": 30, "sex": "F"}, "D65 / O45.9"),
        ("O72.1 * P95", {}, "O72.1 * P95"),
        ("I26.9", {"pregnancy": "within 42 days"}, "O88.2"),
        ("I26.9=", {"pregnancy": "within 42 days"}, "O88.2"),
        ("I26.9= / O82.9=", {"pregnancy": "within 42 days", "code_set": "who"}, "I26.9 / O82.9"),
        ("I26.9", {"pregnancy": "43 days to 1 year"}, "I26.9"),
        ("I26.9", {"pregnancy": "pregnant", "age": 80}, "I26.9"),
        ("I26.9 / I80.2", {"pregnancy": "pregnant"}, "O88.2 / O22.3"),
        ("I26.9 / C50.9", {"pregnancy": "pregnant"}, "I26.9 / C50.9"),
        ("A41.9", {"pregnancy": "within 42 days"}, "O85"),
        ("A41.9 * O90.9", {}, "O85 * O90.9"),
        ("A41.9 / J18.9", {"pregnancy": "within 42 days"}, "A41.9 / J18.9"),
        ("R57.1 / R58", {"pregnancy": "within 42 days"}, "R57.1 / O72.1"),
        ("B50.9", {"pregnancy": "pregnant"}, "B50.9"),
        ("C34.9", {"tobacco": True}, "C34.9 * F17.9"),
        ("C34.9 * F17.1", {"tobacco": True}, "C34.9 * F17.1"),
        ("C34.9", {"tobacco": True, "code_set": "who"}, "C34.9"),
        ("I48 C80 R95 A90", {"code_set": "who"}, "I48.9 C80.9 R95.9 A97.9"),
        ("R57.2 / U07.2 * I48.0 Z95.0", {}, "A41.9 / U07.1 * I48"),
        ("S72.0", {"year": 2003}, "S72.0 X59"),
        ("B34.2= U07.1=", {"code_set": "who"}, "U07.1 U07.1"),
    ],
)
def test_by_the_facts(given, facts, edited):
    assert edit(given, **facts) == edited


def test_each_change_has_its_reason_and_its_source():
    dropped = []
    facts = Facts(manner="suicide", tobacco=True)
    mentions, origins = apply_edits(read("S01.9 W34 ^ W32"), facts, get_code_set("us"), dropped)
    assert [mention.code for mention in mentions] == ["S01.9", "X72", "F17.9"]
    assert list(origins) == [
        Origin(0, ""),
        Origin(1, "W34 becomes W32: W32 tells of the same event. W32 becomes X72: the manner is suicide."),
        Origin(None, "F17.9 is added: the certifier ticked that tobacco contributed."),
    ]
    assert dropped == [Dropped(2, "W32 is left out: the event stands where the sequence gives it.", 1)]


def test_a_runaway_text_keeps_one_of_each_worded_code_a_line():
    assert edit("S72.0 W19 I10= " * 40, manner="accident") == "S72.0 W19" + " I10" * 40


def test_mentions_that_need_nothing_are_returned_as_they_are():
    mentions = read("I21.9 / I25.1 * E11.9")
    edited, origins = apply_edits(mentions, Facts(80, "F", "natural", 2020), get_code_set("us"))
    assert edited is mentions
    assert list(origins) == [Origin(0), Origin(1), Origin(2)]


@pytest.mark.parametrize("name", ["us", "who"])
def test_any_certificate_keeps_its_order_and_accounts_for_every_mention(name):
    chance, code_set = random.Random(0), get_code_set(name)
    codes = get_code_set("us").current
    pools = [codes, [c for c in codes if c[0] in "OP"], *([c for c in codes if c[0] in x] for x in "STWXY")]
    for _ in range(3000):
        slots = sorted(chance.choices([0, 0, 1, 2, PART2, INJURY], k=chance.randint(0, 6)))
        given = [
            Mention(chance.choice(chance.choice(pools)), slot, slot, chance.random() < 0.1) for slot in slots
        ]
        facts = Facts(
            age=chance.choice([None, 0, DAY, 30, 80]),
            manner=chance.choice([None, "natural", *external.ALL_INTENTS]),
            pregnancy=chance.choice([None, None, "pregnant", "within 42 days"]),
            transport_role=chance.choice([None, "driver", "pedestrian"]),
            years_since_injury=chance.choice([None, None, 2]),
        )
        dropped = []
        edited, origins = apply_edits(given, facts, code_set, dropped)
        assert [mention.slot for mention in edited] == sorted(mention.slot for mention in edited)
        assert {each.index for each in (*origins, *dropped)} == set(range(len(given)))
        for mention, origin in zip(edited, origins, strict=True):
            assert code_set.convert(mention.code) == mention.code
            assert origin.reason or mention == given[origin.index]

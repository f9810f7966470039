"""The selection rules, on certificates written as coders write them: "line a / line b * Part II # injury"."""

import random

import pytest

from spacy_icd10.certificate import INJURY, PART2, Facts
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.mortality.mentions import Mention
from spacy_icd10.mortality.rules import can_cause, describe, is_ill_defined, select

BOTH = pytest.mark.parametrize("code_set", ["who", "us"])
DAY = 1 / 365.25


def mentions(written):
    found, slot = [], 0
    for word in written.split():
        if word in "/*#":
            slot = {"/": slot + 1, "*": PART2, "#": INJURY}[word]
        else:
            found.append(Mention(word, slot, slot))
    return found


def run(written, code_set="who", **facts):
    return select(mentions(written), Facts(**facts), get_code_set(code_set))


def cases(table):
    """Rows of "certificate -> answer"."""
    return [tuple(part.strip() for part in row.split("->")) for row in table.strip().splitlines()]


# The worked examples of volume 2, sections 4.2.1 to 4.2.9, as codes.
@pytest.mark.parametrize(
    ("written", "cause", "rule"),
    cases("""
    I21.9                                           -> I21.9 -> SP1
    * I21.9                                         -> I21.9 -> SP1
    I21.9 E14.9                                     -> I21.9 -> SP2
    I21.9 * E14.9                                   -> I21.9 -> SP2
    J18.0 / G81.9 / I63.9                           -> I63.9 -> SP3
    C78.7 / J18.0 / C16.9                           -> C16.9 -> SP3
    C78.7 J81 / J18.0 / C16.9                       -> C16.9 -> SP3
    C78.7 / J18.0 / C16.9 I63.9                     -> C16.9 -> SP3
    C78.7 / J18.0 C16.9                             -> C16.9 -> SP4
    C78.7 / I63.9 C16.9                             -> C16.9 -> SP4
    J18.0 / I63.9 C78.7 / I70.9 C16.9               -> I63.9 -> SP4 M1
    C78.7 / I63.9 / I70.9 * C16.9                   -> C16.9 -> SP5 SP6
    A41.9 / K65.9 * K55.0 K35.2                     -> K55.0 -> SP3 SP6
    J96.9 * K55.0                                   -> K55.0 -> SP2 SP7 SP1
    D64.9 / R16.1                                   -> D64.9 -> SP3 SP7 SP1
    H91.9 * I25.9                                   -> I25.9 -> SP2 SP8 SP1
    K72.9 / Y45.5 / G43.9                           -> K72.9 -> SP4 SP8 SP3 M4
    A41.9 / K12.2 / K02.9                           -> K02.9 -> SP3
    R51 / K02.9 * I25.9                             -> I25.9 -> SP3 SP8 SP2 SP7 SP1
    I21.9 / I25.9                                   -> I21.9 -> SP3 M1
    I25.9 / I70.9 * I21.9                           -> I21.9 -> SP3 M1 M1
    I25.9 / I70.9 * I63.9                           -> I25.9 -> SP3 M1
    I63.9 / I70.9 / I10 * I21.9                     -> I63.9 -> SP3 M1
    F03 / I70.9                                     -> F01.9 -> SP3 M1
    I70.9 * F03                                     -> I70.9 -> SP2
    G40.9 / F10.2                                   -> F10.2 -> SP3
    I64 / I70.9 * I63.4                             -> I63.4 -> SP3 M1 M2
    I64 / I70.9 * C34.1                             -> I64   -> SP3 M1
    G03.9 / A16.9                                   -> A17.0 -> SP3 M2
    A41.9 / I77.9 I74.3 * C18.9                     -> C18.9 -> SP3 M2 M3
    A41.9 / I77.9 I74.3 / I70.9 * C18.9             -> I74.3 -> SP3 M1 M2
    T11.0 S02.9 / W12                               -> W12   -> SP3
    T40.1 X42 * T42.4 T43.0 X41                     -> X42   -> SP2 M4
    T51.9 X45 * T40.1 X42 T42.4 X41                 -> X45   -> SP2 M4
    T40.1 X42 T43.6 X41                             -> X44   -> SP2 M4 M4
    T51.9 X45 T42.4 X41 * T43.0                     -> X41   -> SP2 M4 M4
    T51.9 X45 T40.1 X42 T42.4 X41                   -> X44   -> SP2 M4 M4 M4
    O88.1                                           -> O88.1 -> SP1
    J81 / I34.0 Z33                                 -> O99.4 -> SP3 M4
    R58 / C53.9 * Z33                               -> O99.8 -> SP3 M4
    T81.0 / O82.9 / O63.9                           -> O63.9 -> SP3
    T81.2 / Y60.0                                   -> Y60.0 -> SP3
    J69.0 / R04.8 / W06                             -> W06   -> SP3
    """),
)
def test_the_manuals_examples(written, cause, rule):
    selection = run(written)
    assert (selection.code, selection.rule) == (cause, rule)


@BOTH
@pytest.mark.parametrize(
    ("written", "cause"),
    cases("""
    I50.9 / B57.2                 -> B57.2
    I50.9 * B57.2                 -> B57.2
    N19 / A27.9                   -> A27.9
    J18.9 / B01.9                 -> B01.2
    R57.9 / A41.9 / A01.0         -> A01.0
    D64.9 / B50.9                 -> B50.9
    J96.9 / A82.9                 -> A82.9
    J69.0 / A35                   -> A35
    K72.9 / A95.9                 -> A95.9
    I40.9 / A36.9                 -> A36.9
    E86 / A00.9                   -> A00.9
    J18.9 / B05.9                 -> B05.2
    I50.9 / E85.4                 -> E85.4
    K74.6 / E83.0                 -> E83.0
    J96.9 / G71.0                 -> G71.0
    A16.2 / B24                   -> B20.0
    A16.2 * B24                   -> B20.0
    A16.2 / R75                   -> B20.0
    B45.1 / B24                   -> B20.5
    B58.2 / B24                   -> B20.8
    B25.9 / B24                   -> B20.2
    B59 / B24                     -> B20.6
    C46.9 / B24                   -> B21.0
    C85.9 / B24                   -> B21.2
    C83.7 / B24                   -> B21.1
    R64 / B24                     -> B22.2
    B59 A16.2 / B24               -> B20.7
    C46.9 A16.2 / B24             -> B22.7
    I46.9 / B24                   -> B24
    N18.9 / E11.9                 -> E11.2
    N18.9 * E14.9                 -> E14.2
    R40.2 / E10.9                 -> E10.0
    R02 / E11.9                   -> E11.5
    N18.9 / E11.9 * I73.9         -> E11.7
    I50.9 / I10                   -> I11.0
    N18.5 / I10                   -> I12.0
    I50.0 N18.5 / I10             -> I13.2
    I61.9 / I10                   -> I61.9
    K74.6 / F10.2                 -> K70.3
    K72.9 * F10.1                 -> K70.4
    J18.9 / J44.9                 -> J44.0
    A16.2 * J62.8                 -> J65
    C34.9 / F17.2                 -> C34.9
    J18.9 * U07.1                 -> U07.1
    J96.0 / J80 / J12.8 / U07.1   -> U07.1
    U07.1 / J44.9                 -> U07.1
    I22.9                         -> I21.9
    I25.2                         -> I25.8
    B95.6                         -> A49.0
    C80 * C50.9                   -> C50.9
    K92.2 / K25.9                 -> K25.4
    T81.4 / Y83.6 / C18.9         -> C18.9
    T81.4 / Y83.9 * C18.9         -> C18.9
    T81.4 / Y83.9 * I10           -> Y83.9
    J18.9 / S72.0 # W19           -> W19
    J18.9 * S72.0 W19             -> W19
    I21.9 / I25.1 * S72.0 W19     -> I21.9
    I21.9 / I25.1 # S72.0 W19     -> I21.9
    S06.5 / W19 # W10             -> W10
    S72.0 / M81.9                 -> M80.9
    T75.1 W69 * T51.9 X45         -> W69
    T75.1 * T51.9 X45 # W69       -> W69
    S09.9 / W10 * T51.9 X45       -> W10
    S09.9 / W10 * F10.0           -> W10
    T40.1 X42 / F11.2             -> X42
    T71 X70 / F32.9               -> X70
    A35 / S91.3 / W45             -> A35
    S72.0                         -> X59.0
    T40.4                         -> X42
    """),
)
def test_both_conventions(written, cause, code_set):
    assert run(written, code_set).code == cause


@pytest.mark.parametrize(
    ("written", "who", "us"),
    cases("""
    I50.0 * I10        -> I11.0 -> I50.0
    I21.9 / E11.9      -> E11.6 -> E11.9
    C78.7              -> C80.9 -> C78.7
    C67.9 C61          -> C67.9 -> C97
    C25.9 C22.9        -> C25.9 -> C26.9
    A41.9 * J44.9      -> J44.9 -> A41.9
    I46.9 * F17.9      -> F17.9 -> I46.9
    I48                -> I48.9 -> I48
    R57.2              -> A41.9 -> A41.9
    F00.1              -> G30.1 -> G30.1
    """),
)
def test_where_the_conventions_differ(written, who, us):
    assert (run(written, "who").code, run(written, "us").code) == (who, us)


@BOTH
@pytest.mark.parametrize(
    ("written", "pregnancy", "cause"),
    cases("""
    R57.1 / O72.1        -> within 42 days    -> O72.1
    I61.9 / O15.0        -> pregnant          -> O15.0
    D65 / O45.9          -> within 42 days    -> O45.9
    O15.0 / O14.1        -> pregnant          -> O15.0
    I26.9                -> within 42 days    -> O88.2
    B50.9                -> pregnant          -> O98.6
    A16.2                -> pregnant          -> O98.0
    I50.9 / I05.0        -> pregnant          -> O99.4
    D57.0                -> pregnant          -> O99.0
    R99                  -> pregnant          -> O95
    I46.9 / O82.9        -> within 42 days    -> O75.9
    O90.3                -> 43 days to 1 year -> O96.0
    I05.0                -> 43 days to 1 year -> O96.1
    A34                  -> within 42 days    -> A34
    S06.9 / V89.2        -> pregnant          -> V89.2
    T71 X70              -> 43 days to 1 year -> X70
    I26.9                -> no                -> I26.9
    """),
)
def test_maternal_deaths(written, pregnancy, cause, code_set):
    assert run(written, code_set, age=29, sex="F", pregnancy=pregnancy).code == cause


@pytest.mark.parametrize("facts", [{"age": 85, "sex": "F"}, {"age": 30, "sex": "M"}])
def test_a_pregnancy_that_cannot_be_is_ignored(facts):
    assert run("I21.9", pregnancy="pregnant", **facts).code == "I21.9"


@BOTH
@pytest.mark.parametrize(
    ("written", "days", "cause"),
    cases("""
    P22.0 / P07.3    -> 2   -> P22.0
    P28.5 / P07.3    -> 0   -> P07.3
    P07.2 / P07.3    -> 0   -> P07.2
    P07.2 / P01.1    -> 0   -> P01.1
    P21.0            -> 0   -> P21.0
    P28.0 * Q60.2    -> 0   -> Q60.2
    Q24.9 / Q90.9    -> 90  -> Q90.9
    A41.9            -> 5   -> P36.9
    A41.9            -> 90  -> A41.9
    A33              -> 8   -> A33
    """),
)
def test_infant_deaths(written, days, cause, code_set):
    assert run(written, code_set, age=int(days) * DAY).code == cause


@pytest.mark.parametrize(
    ("manner", "written", "cause"),
    [("homicide", "S22.4", "Y09"), ("suicide", "T39.1", "X60"), ("suicide", "F11.0", "X62")],
)
def test_the_manner_gives_the_intent_of_an_unstated_external_cause(manner, written, cause):
    assert run(written, manner=manner).code == cause


def test_a_cause_cannot_have_begun_after_its_effect():
    assert run("I48.9 / I21.9", intervals=((0, 0.01), (1, 2))).rule == "SP3"
    assert run("G40.9 / I63.9").code == "I63.9"
    later = run("G40.9 / I63.9", intervals=((0, 20), (1, 0.01)))
    assert (later.code, later.rule, later.is_sequence_accepted) == ("G40.9", "SP5", False)


def test_due_to_within_a_line_is_a_sequence():
    selection = select([Mention("J96.9", 0, 0), Mention("J43.9", 0, 1)], Facts(), get_code_set("who"))
    assert (selection.code, selection.rule) == ("J43.9", "SP3")


@pytest.mark.parametrize(
    ("cause", "effect", "is_accepted"),
    [
        ("B57.2", "I50.9", True),
        ("C34.9", "I21.9", True),
        ("C34.9", "I25.1", False),
        ("C64", "I10", True),
        ("C50.9", "I10", False),
        ("B24", "A16.2", True),
        ("B24", "B50.9", False),
        ("F17.2", "C34.9", False),
        ("B24", "C46.9", True),
        ("K86.1", "E14.9", True),
        ("I10", "E11.9", False),
        ("M81.9", "W19", True),
        ("I64", "W19", False),
        ("F32.9", "X70", False),
        ("P07.3", "Q21.0", False),
        ("U07.1", "J12.8", True),
        ("J18.9", "U07.1", False),
        ("A97.2", "R57.1", True),
        ("I48.9", "I63.4", True),
    ],
)
def test_sequences(cause, effect, is_accepted):
    assert can_cause(cause, effect) is is_accepted


def test_ill_defined_conditions():
    assert all(map(is_ill_defined, ["I46.9", "J96.0", "P28.5", "R54", "R99"]))
    assert not any(map(is_ill_defined, ["R57.2", "R95", "R95.9", "I50.0", "J96.1"]))


def test_the_parts_are_the_mentions_that_made_the_cause():
    assert run("I46.9 / N18.5 / I10 * C61").parts == (2, 1)
    assert run("I21.9 / I25.1").parts == (0,)


def test_the_steps_in_words():
    written = "N18.9 / R54 * E11.9"
    assert [sentence.split(":")[0] for sentence in describe(run(written), mentions(written))] == run(
        written
    ).rule.split()
    assert describe(run("I50.9 / B57"), mentions("I50.9 / B57"))[0] == (
        "SP3: Chagas disease (B57) on line b can cause everything above it"
    )
    assert describe(run("J18.9 * I64"), mentions("J18.9 * I64"))[1] == (
        "SP6: Stroke, not specified as haemorrhage or infarction (I64) in Part II is an obvious cause of "
        "Pneumonia, unspecified (J18.9)"
    )


@pytest.mark.parametrize("written", ["", "Z51.5", "Y90.8 * Z66"])
def test_no_cause(written):
    assert run(written) is None


def test_a_code_that_may_not_be_given_does_not_hide_the_others():
    assert run("R99 * U07.1", "us", year=2017).code == "R99"


@pytest.mark.parametrize(
    ("written", "cause"), [("J18.901 / A35.001", "A35.001"), ("I50.900 / I10.X", "I11.0")]
)
def test_an_offices_own_codes(written, cause):
    assert run(written, "custom").code == cause


@pytest.mark.parametrize("name", ["us", "who", "custom"])
def test_any_certificate_gets_a_publishable_cause_and_a_true_trace(name):
    code_set, rng = get_code_set(name), random.Random(0)
    every = get_code_set("us" if name == "us" else "who").current
    common = [
        "I10",
        "I50.9",
        "N18.9",
        "E14.9",
        "B24",
        "R99",
        "F17.9",
        "P07.3",
        "S72.0",
        "W19",
        "X42",
        "Y83.9",
        "C80",
        "J18.9",
        "F10.2",
        "O95",
    ]
    for _ in range(1500):
        slots = sorted(rng.choices([0, 1, 2, 3, PART2, INJURY], k=rng.randint(1, 7)))
        given = [Mention(rng.choice(rng.choice([every, common])), slot, slot) for slot in slots]
        facts = Facts(rng.choice([None, 0.01, 30, 80]), pregnancy=rng.choice([None, None, "pregnant"]))
        selection = select(given, facts, code_set)
        if selection is None:
            assert all(
                mention.code[0] >= "U" or not code_set.may_be_underlying(mention.code) for mention in given
            )
            continue
        assert code_set.may_be_underlying(selection.code) and code_set.in_use(selection.code, None)
        assert selection.steps[-1].code == selection.code
        assert selection.rule.split() == [step.name for step in selection.steps]
        assert selection.parts and set(selection.parts) <= set(range(len(given)))
        assert len(describe(selection, given)) == len(selection.steps)

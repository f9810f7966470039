"""Whether a cell reads like a cause of death. It is a quick guess, good only for judging many cells."""

import re
from collections.abc import Sequence

from ..values.words import folded

# English and French. These count anywhere in a word.
_STEMS = """
abscess aneurysm anevr[iy]sm angina anox aort apnea arteri arthri asphyx aspiration asthm asystol athero
bacter blastom bleed bronch cachex cancer carcinom cardi[aot] cerebr cholest cirrho coronar coronavir covid
decompens decubitus dehydrat demen[ct] deshydrat diabet diarrh disease disorder dysfunction dysphag effusion
embol emphysem encephal epilep failure fibrill fibros fractur gangren gastro gliom gunshot haemo hemato hemorr
hepat herni hydrocep hyper[a-z]{4} hypo[a-z]{3} infarct infect influenza injur insuffi[cs] intestin intoxic
isch[ae]+m kidney leuc?k?a?em lymphom maladie malari malformation malign[ae] malnutri melanom mening metasta
myelo myocard neoplas nephr obesit obstruct overdos palsy pancrea paraly parkinson alzheimer perforat plegi
pneumo poisoning prematur pulmon respirat rupture sarcom scleros seizure senil sepsis septic stenos stroke
surdos syndrom thelioma thromb tobacco toxicit trauma tubercul tumou?r tumeur ulcer vascul
alcohol alcool tabagi denutri defaillance detresse pendaison noyade drowning collision frailty debility
"""
_ENDINGS = "itis osis emia emie pathy pathie rrhage rrhagie thmia uria plasia trophy"
_WORDS = """
copd chf cad cva ckd esrd htn ascvd ashd afib uti aki ards dvt pvd hiv aids sids dm2 t2dm ihd nstemi stemi
bpco avc idm acr oap hta acfa aeg choc chute arret shock arrest heart lung liver renal fall fell wound wounds
hanging smoking crash abuse edema oedema oedeme coma polio tetanus measles cholera dengue
"""
_MEDICAL = re.compile(
    rf"{'|'.join(_STEMS.split())}|(?:{'|'.join(_ENDINGS.split())})\b"
    rf"|\b(?:{'|'.join(_WORDS.split())}|old age)\b"
)
_INSTITUTION = re.compile(r"\b(?:hospital|hopital|cent(?:er|re)|clinic|institut\w*|department|unit|ward)\W*$")


def is_medical(text: str) -> bool:
    words = folded(text[:300])
    return _MEDICAL.search(words) is not None and not _INSTITUTION.search(words)


def medical_share(texts: Sequence[str]) -> float:
    return sum(map(is_medical, texts)) / len(texts) if texts else 0.0


def adds_words(text: str, others: str) -> bool:
    """Whether a text has words that the others lack, as a copy or a summary of them has not."""
    known = {*re.findall(r"\w+", folded(others)), "due", "to", "and", "with", "part", "i", "ii", *"abcde"}
    return not known.issuperset(re.findall(r"\w+", folded(text)))

"""Continuing from a trained pipeline on an office's own coded file."""

import logging
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from random import Random
from typing import Unpack

import numpy as np
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import fix_random_seed

from ..batch.coder import Coder, find_component, load_pipeline
from ..batch.loading import DEFAULT_MODEL, Model
from ..certificate import Form
from ..codes.code_set import get_code_set
from ..codes.scoring import Tally
from ..errors import InputError
from ..formats import Coded, FilePath, ReadOptions, read_coded
from ..models.alignment import mine_terms
from ..models.case import Case, Term
from ..models.dictionary import Dictionary
from ..models.network import Network, require_torch
from ..pipeline.calibrator import Calibrator
from ..pipeline.combiner import Combiner
from ..pipeline.component import components
from ..pipeline.dictionary import DictionaryMatcher
from ..pipeline.encoder_decoder import EncoderDecoder
from ..pipeline.judge import Judge
from ..pipeline.normalizer import Normalizer
from ..pipeline.svm import SvmClassifier
from ..pipeline.underlying import UnderlyingCause
from ..text.normalizer import TextNormalizer
from . import export
from .augmentation import Augmenter

logger = logging.getLogger(__name__)

_HELD_OUT = 0.25
_MOST_HELD_OUT = 3000
# With fewer held out than this, refitting the combiner and the thresholds would only add noise.
_FEWEST_HELD_OUT = 100
_BATCH = 48
_STEPS = 300
_LEARN_RATE = 0.0004
_TERMS_PER_CERTIFICATE = 1.0
_DROPOUT = 0.1


def adapt(
    coded: FilePath,
    output: FilePath,
    *,
    model: Model = DEFAULT_MODEL,
    name: str = "adapted",
    epochs: int | None = None,
    **options: Unpack[ReadOptions],
) -> Language:
    """Saves, and gives, a pipeline that follows the file's conventions. Any well-formed code is learned."""
    require_torch()
    export.check_replaceable(Path(output))
    records = [each for each in read_coded(coded, get_code_set("custom"), **options) if each.codes]
    if not records:
        raise InputError(f"{coded}: no row has a code.")
    fix_random_seed(0)
    base = load_pipeline(model)
    about = f"Adapted from {Coder(base).name} on {len(records):,} certificates."
    nlp = export.cleaned(base, name=f"icd10_{name}", description=about, performance={}, evaluation={})
    _admit_codes(nlp, records)
    normalizer = find_component(nlp, Normalizer)
    normalizer.learn_words(
        [normalizer.read(each.certificate.to_text()) for each in records], normalizer.text.known
    )
    cases = [normalizer.labelled(r.certificate.to_text(), r.codes, r.underlying, r.id) for r in records]
    changed = _changed_codes(nlp, records, cases)
    logger.info("Coded differently here: %s.", " ".join(sorted(changed)) or "nothing")

    share = min(_HELD_OUT, _MOST_HELD_OUT / len(cases)) if len(cases) * _HELD_OUT >= _FEWEST_HELD_OUT else 0
    seen, held_out = [c for c in cases if c.lot >= share], [c for c in cases if c.lot < share]
    matcher = None
    for component in components(nlp):
        if isinstance(component, DictionaryMatcher):
            matcher = component
            component.dictionary = _extended(component.dictionary, seen, changed)
        elif isinstance(component, Calibrator):
            component.calibration.forget(changed)
        elif isinstance(component, SvmClassifier):
            if matcher:
                matcher.process_for_training(seen)
            component.svm.refit(seen, changed)
        elif isinstance(component, EncoderDecoder):
            entries = matcher.dictionary.entries if matcher else {}
            terms = _terms_to_keep(entries, changed, normalizer.text)
            augment = Augmenter(normalizer.text, terms, {}, terms_per_certificate=_TERMS_PER_CERTIFICATE)
            _fine_tune(component.network, augment, cases, seen, epochs)
        elif isinstance(component, Judge):
            component.adapt(nlp, seen, held_out if len(held_out) >= _FEWEST_HELD_OUT else [], changed)
    export.save(nlp, Path(output))
    return nlp


def _admit_codes(nlp: Language, records: Sequence[Coded]) -> None:
    normalizer = find_component(nlp, Normalizer)
    known = normalizer.code_set
    new = sorted(
        {
            code
            for each in records
            for year in [Form(each.certificate.to_text()).year]
            for code in each.codes
            if not known.in_use(code, year)
        }
    )
    if new:
        logger.info("Added to the %r code set: %s.", known.name, " ".join(new))
        normalizer.code_set = code_set = get_code_set(known.name, (*known.extra, *new))
        for component in components(nlp):
            if isinstance(component, Combiner):
                component.code_set = code_set
            elif isinstance(component, UnderlyingCause):
                component.selector.code_set = code_set


def _changed_codes(nlp: Language, records: Sequence[Coded], cases: Sequence[Case]) -> set[str]:
    """Codes on which the pipeline and the file disagree too often for chance, and codes that it lacks."""
    codings = Coder(nlp).code([record.certificate for record in records])
    tally = Tally(
        ((case.gold, [each.code for each in c.codes]) for case, c in zip(cases, codings)), ignore=()
    )
    labels = {code for labels in nlp.pipe_labels.values() for code in labels}
    changed = set(tally.wanted) - labels
    for code in tally.wanted | tally.given:
        most = max(tally.wanted[code], tally.given[code])
        if most - tally.hit[code] >= max(4, 0.4 * most):
            changed.add(code)
    return changed


def _extended(dictionary: Dictionary, cases: Sequence[Case], changed: set[str]) -> Dictionary:
    """The office's phrases are added. They replace an entry only where a changed code is at stake."""
    entries = dict(dictionary.entries)
    for term, codes in mine_terms(cases).items():
        if term not in entries or not changed.isdisjoint(codes + entries[term]):
            entries[term] = codes
    return Dictionary(entries)


def _terms_to_keep(
    entries: Mapping[str, tuple[str, ...]], changed: set[str], text: TextNormalizer
) -> list[Term]:
    """The dictionary's plain entries, spelled out again. Without them, the network forgets rare causes."""
    commonest_last = sorted(text.known, key=text.known.__getitem__)
    forms = {word.stem: word.form for form in commonest_last for word in text.analyze(form).words}
    return [
        Term(" ".join(forms.get(stem, stem) for stem in key.split()), codes)
        for key, codes in entries.items()
        if len(codes) == 1 and codes[0] not in changed
    ]


def _fine_tune(
    network: Network, augment: Augmenter, cases: Sequence[Case], seen: Sequence[Case], epochs: int | None
) -> None:
    network.add_labels(sorted({code for case in cases for code in case.gold}))
    batches_per_epoch = ceil(len(seen) / _BATCH)
    epochs = epochs or int(np.clip(ceil(_STEPS / batches_per_epoch), 2, 30))
    random = Random(0)
    batches = [batch for _ in range(epochs) for batch in minibatch(random.sample(seen, len(seen)), _BATCH)]
    rate = _LEARN_RATE * float(np.clip(_STEPS / len(batches), 1, 5))  # a short run needs longer steps
    for step, batch in enumerate(batches):
        network.learn(augment(batch), _DROPOUT)
        network.finish_update(rate * min((step + 1) / 10, 1 - step / len(batches)))

"""Continuing from a trained pipeline on an office's own coded file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from random import Random
from typing import Protocol, Unpack, runtime_checkable

import numpy as np
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import Adam, fix_random_seed

from ..batch.coder import Coder, load_pipeline
from ..batch.loading import DEFAULT_MODEL, Model
from ..bridge.course import Course
from ..certificate import Form
from ..codes.code_set import get_code_set
from ..codes.scoring import Tally
from ..errors import InputError, PipelineError
from ..formats import Coded, FilePath, ReadOptions, read_coded
from ..models.alignment import FEWEST_CERTIFICATES, term_keys
from ..models.dictionary import Dictionary
from ..models.network import Network, require_torch
from ..models.values import Term
from ..mortality.record_axis import RecordAxis
from ..pipeline.calibrator import Calibrator
from ..pipeline.combiner import Combiner
from ..pipeline.component import Component, components
from ..pipeline.dictionary import DictionaryMatcher, Entries
from ..pipeline.encoder_decoder import EncoderDecoder
from ..pipeline.judge import run
from ..pipeline.normalizer import Normalizer
from ..pipeline.settings import configure, find
from ..pipeline.svm import SvmClassifier
from ..pipeline.underlying import UnderlyingCause
from . import export, office_codes
from .augmentation import Augmenter

logger = logging.getLogger(__name__)

_ADAPTED = "Adapted from"  # begins the description of a pipeline that `adapt` made
_HELD_OUT = 0.25
_MOST_HELD_OUT = 3000
# With fewer held out than this, refitting the thresholds would only add noise.
_FEWEST_HELD_OUT = 100
_MISSED = 0.6  # the share of a phrase's certificates
_BATCH = 48
_STEPS = 120
_LEARN_RATE = 0.0003
_TERMS_PER_STEP = 200
_FEWEST_TERMS, _TERMS_PER_CERTIFICATE = 5000, 10
_WEIGHT_AT_STAKE = 300.0  # of a term whose code the office gives differently elsewhere
_DROPOUT = 0.05


@runtime_checkable
class _Teachable(Protocol):
    """A combiner whose network cannot be trained further, and that takes an office's phrases itself."""

    def teach(self, terms: Entries) -> None: ...


def adapt(
    coded: FilePath,
    output: FilePath,
    *,
    model: Model = DEFAULT_MODEL,
    name: str = "adapted",
    epochs: int | None = None,
    code_set: str | None = None,
    **options: Unpack[ReadOptions],
) -> Language:
    """Saves, and gives, a pipeline that follows the file's conventions. Any well-formed code is learned."""
    require_torch()
    export.check_replaceable(Path(output), lambda meta: meta["description"].startswith(_ADAPTED))
    records = [r for r in read_coded(coded, get_code_set("custom"), **options) if r.codes or r.underlying]
    if not records:
        raise InputError(f"{coded}: no row has a code.")
    fix_random_seed(0)
    base = load_pipeline(model)
    about = f"{_ADAPTED} {Coder(base).name} on {len(records):,} certificates."
    nlp = export.cleaned(base, name=f"icd10_{name}", description=about, performance={}, evaluation={})
    configure(nlp, code_set=code_set)
    own = components(nlp)
    normalizer = find(own, Normalizer)
    _admit_codes(normalizer, records)
    conventions, records = _without_conventions(nlp, normalizer, records)
    rows = [(each.certificate.to_text(), each.codes, each.underlying, each.id) for each in records]
    normalizer.learn_words(rows)
    certificates = list(normalizer.labelled(rows))
    record_axis = next(
        (c.mortality.judge.record_axis for c in own if isinstance(c, UnderlyingCause)), RecordAxis()
    )
    share = min(_HELD_OUT, _MOST_HELD_OUT / len(rows)) if len(rows) * _HELD_OUT >= _FEWEST_HELD_OUT else 0
    course = Course(normalizer.parser, certificates, share, (run(own, certificates)["outcomes"], record_axis))
    if course.coded:
        _adapt_stage1(nlp, course, epochs)
    for index, component in enumerate(own):
        if isinstance(component, UnderlyingCause):
            component.adapt(own[:index], course)
    normalizer.conventions = conventions
    export.save(nlp, Path(output))
    return nlp


def _admit_codes(normalizer: Normalizer, records: Sequence[Coded]) -> None:
    """A certificate that is written in codes may use another edition's, which stage 2 converts."""
    known = normalizer.code_set
    new: set[str] = set()
    for each in records:
        text = each.certificate.to_text()
        codes = [c for c in (*each.codes, each.underlying) if c and not known.in_use(c, Form(text).year)]
        if codes:
            new.update(c for c in codes if normalizer.parser(text).coded() or not known.written(c))
    if new:
        logger.info("Added to the %r code set: %s.", known.name, " ".join(sorted(new)))
        normalizer.extra_codes = (*known.extra, *sorted(new))


def _without_conventions(
    nlp: Language, normalizer: Normalizer, records: Sequence[Coded]
) -> tuple[dict[str, str], list[Coded]]:
    """The codes that the office writes in place of others, and its records with those changed back."""
    earlier, normalizer.conventions = normalizer.conventions, {}
    coded = list(zip(records, Coder(nlp).work([each.certificate.to_text() for each in records])[1]))
    conventions = office_codes.find(earlier, coded, normalizer.code_set)
    if conventions:
        logger.info(
            "Always written here: %s.", ", ".join(f"{a} as {b}" for a, b in sorted(conventions.items()))
        )
    return conventions, [office_codes.undone(conventions, *each, normalizer.code_set) for each in coded]


def _adapt_stage1(nlp: Language, course: Course, epochs: int | None) -> None:
    """The combiner's weights stay: an office's file is too small, and too narrow, to improve on them."""
    own = components(nlp)
    outcomes = run(own, course.coded)["outcomes"]
    given = [
        {d.code for words in each.parsed.coded() for d in outcomes[words].given} for each in course.coded
    ]
    changed, taught = _changed_codes(nlp, course, given), _changed_terms(course, given)
    logger.info("Coded differently here: %s.", " ".join(sorted(changed.union(*taught.values()))) or "nothing")
    terms = _terms_to_keep(own, course, taught, changed)
    matcher = None
    for component in own:
        if isinstance(component, DictionaryMatcher):
            matcher = component
            component.dictionary = Dictionary(course.terms | component.dictionary.entries | taught)
        elif isinstance(component, Calibrator):
            component.calibration = component.calibration.without(changed)
        elif isinstance(component, SvmClassifier):
            examples = [*component.examples(course, matcher), *component.term_examples(terms, matcher)]
            component.svm = component.svm.refitted(examples, changed)
        elif isinstance(component, EncoderDecoder):
            component.model = _fine_tuned(component.model, course, terms, epochs)
        elif isinstance(component, _Teachable):
            component.teach(taught)
        elif isinstance(component, Combiner):
            counts = Counter({code: n for code, n in component.counts.items() if code not in changed})
            counts.update(code for each in course.coded for code in course.entity_codes(each))
            component.counts = dict(counts)


def _changed_codes(nlp: Language, course: Course, given: Sequence[set[str]]) -> set[str]:
    """Codes on which the pipeline and the file disagree too often for chance, and codes that it lacks."""
    tally = Tally(zip(map(course.entity_codes, course.coded), given), ignore=())
    changed = set(tally.wanted) - {code for labels in nlp.pipe_labels.values() for code in labels}
    for code in tally.wanted | tally.given:
        most = max(tally.wanted[code], tally.given[code])
        if most - tally.hit[code] >= max(4, 0.4 * most):
            changed.add(code)
    return changed


def _changed_terms(course: Course, given: Sequence[set[str]]) -> Entries:
    """The office's common phrases whose codes the pipeline misses on most of their certificates."""
    missed: dict[str, list[bool]] = defaultdict(list)
    for each, own in zip(course.coded, given):
        gold = set(course.entity_codes(each))
        for words in map(course.parser.grammar.words, each.parsed.coded()):
            for key in set(term_keys(words)):
                if codes := course.terms.get(key):
                    missed[key].append(gold.issuperset(codes) and not own.issuperset(codes))
    return {
        key: course.terms[key]
        for key, times in sorted(missed.items())
        if sum(times) >= max(FEWEST_CERTIFICATES, _MISSED * len(times))
    }


def _terms_to_keep(
    own: Sequence[Component], course: Course, taught: Entries, changed: set[str]
) -> list[Term]:
    """Dictionary entries spelled out again, with the codes that the pipeline gives them now.

    Without them the models forget rare causes, and a correction to one phrase spreads to all like it.
    """
    entries = next((each.dictionary.entries for each in own if isinstance(each, DictionaryMatcher)), {})
    grammar, known = course.parser.grammar, course.parser.vocabulary.known
    forms = {word.stem: word.form for word in grammar.words(" ".join(sorted(known, key=known.__getitem__)))}
    at_stake = changed.union(*(entries.get(key, ()) for key in taught))
    wanted = _FEWEST_TERMS + _TERMS_PER_CERTIFICATE * len(course.coded)
    keys = Random(0).sample(list(entries), min(wanted, len(entries)))
    keys += [key for key, codes in entries.items() if not at_stake.isdisjoint(codes)]
    is_taught = Dictionary(taught)
    phrases = (" ".join([forms.get(stem, stem) for stem in key.split()]) for key in keys)
    outcomes = run(own, course.coded[:1], [each for each in phrases if not is_taught(grammar.words(each))])[
        "outcomes"
    ]
    return [
        Term(words, codes, 1.0 if at_stake.isdisjoint(codes) else _WEIGHT_AT_STAKE)
        for words, outcome in outcomes.items()
        if words not in course.coded[0].parsed.coded()
        and (codes := tuple(each.code for each in outcome.given))
    ]


def _fine_tuned(network: Network, course: Course, terms: Sequence[Term], epochs: int | None) -> Network:
    try:
        network.resume(sorted({code for lesson in course.all_lessons() for code in lesson.codes}))
    except PipelineError as error:
        logger.warning("The network is left as it was. %s", error)
        return network
    seen, random = course.coded, Random(0)
    epochs = epochs or int(np.clip(ceil(_STEPS / ceil(len(seen) / _BATCH)), 2, 60))
    batches = [batch for _ in range(epochs) for batch in minibatch(random.sample(seen, len(seen)), _BATCH)]
    rate = _LEARN_RATE * float(np.clip(_STEPS / len(batches), 1, 2)) ** 2  # a short run needs longer steps
    augment = Augmenter(course.parser, terms, course.terms, terms_per_certificate=_TERMS_PER_STEP)
    optimizer = Adam(use_averages=False, L2=0.0, grad_clip=0.0)
    for step, batch in enumerate(batches):
        optimizer.learn_rate = rate * min((step + 1) / 10, 1 - step / len(batches))
        network.learn(
            augment(Counter(lesson for each in batch for lesson in course.lessons(each)), 1), _DROPOUT
        )
        network.finish_update(optimizer)
    return network

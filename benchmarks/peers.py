"""Three coders that a user could build instead. Each is fitted on coded rows, then codes rows."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import spacy
import Stemmer
from certificates import LINES, Row
from spacy.training import Example

_STOP_WORDS = {"the", "of", "an", "and", "to", "in", "on", "at", "by", "is", "was", "for", "with", "from"}
_STEMMER = Stemmer.Stemmer("english")


def _phrases(row: Row) -> list[str]:
    return re.split("[,;]", ";".join(row.get(name, "") for name in (*LINES, "injury")))


def _stems_and_pairs(row: Row) -> list[str]:
    features = [f"m={row['manner']}"]
    for phrase in _phrases(row):
        words = re.findall(r"[a-z]+|\d+", phrase.lower().replace("'s", ""))
        stems = _STEMMER.stemWords([word for word in words if word not in _STOP_WORDS])
        features += stems
        features += map("_".join, pairwise(stems))
    return features


class SklearnSvm:
    """One-vs-rest LinearSVC on the manner and on stem unigrams and bigrams."""

    def __init__(self, train: Sequence[Row]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.preprocessing import MultiLabelBinarizer
        from sklearn.svm import LinearSVC

        self.features = CountVectorizer(analyzer=_stems_and_pairs, binary=True, min_df=2)
        self.codes = MultiLabelBinarizer(sparse_output=True)
        gold = self.codes.fit_transform([row["gold_codes"].split() for row in train])
        with warnings.catch_warnings(action="ignore"):
            self.svms = OneVsRestClassifier(LinearSVC(dual=True)).fit(
                self.features.fit_transform(train), gold
            )

    def __call__(self, rows: Sequence[Row]) -> list:
        return self.codes.inverse_transform(self.svms.predict(self.features.transform(rows)))


class Iamsystem:
    """IAMsystem's matcher, within one edit, on phrases that go with a code in most of their certificates."""

    def __init__(self, train: Sequence[Row]) -> None:
        gold_of = defaultdict(list)
        for row in train:
            for phrase in {phrase.strip(" .") for phrase in _phrases(row)} - {""}:
                gold_of[phrase].append(set(row["gold_codes"].split()) - {"F17.9"})
        self.terms = [
            (phrase, code)
            for phrase, golds in gold_of.items()
            for code, count in Counter(code for gold in golds for code in gold).items()
            if len(golds) >= 3 and count > 0.6 * len(golds)
        ]

    @cached_property
    def matcher(self) -> Any:
        """Built on first use, as it cannot be saved."""
        from iamsystem import Entity, Matcher

        keywords = [Entity(label=phrase, kb_id=code) for phrase, code in self.terms]
        typos = {"measure": "Levenshtein", "max_distance": 1, "min_nb_char": 7}
        return Matcher.build(keywords=keywords, spellwise=[typos])

    def __call__(self, rows: Sequence[Row]) -> list:
        return [
            {
                keyword.kb_id
                for line in filter(None, map(row.get, LINES))
                for found in self.matcher.annot_text(line)
                for keyword in found.keywords
            }
            for row in rows
        ]


class SpacyTextcat:
    """spaCy's textcat_multilabel: a bag of bigrams hashed to 2**14, after four epochs."""

    def __init__(self, train: Sequence[Row]) -> None:
        bag = {"exclusive_classes": False, "ngram_size": 2, "no_output_layer": False, "length": 2**14}
        self.nlp = spacy.blank("en")
        self.nlp.add_pipe(
            "textcat_multilabel", config={"model": {"@architectures": "spacy.TextCatBOW.v3", **bag}}
        )
        zeros = {code: 0.0 for row in train for code in row["gold_codes"].split()}

        def example(row: Row) -> Example:
            cats = zeros | dict.fromkeys(row["gold_codes"].split(), 1.0)
            return Example.from_dict(self.nlp.make_doc(self._text(row)), {"cats": cats})

        optimizer = self.nlp.initialize(lambda: list(map(example, train[:10])))
        optimizer.learn_rate = 0.05
        for batch in list(spacy.util.minibatch(train, 256)) * 4:
            self.nlp.update(list(map(example, batch)), sgd=optimizer)

    @staticmethod
    def _text(row: Row) -> str:
        return " ; ".join(filter(None, map(row.get, ("manner", *LINES))))

    def __call__(self, rows: Sequence[Row]) -> list:
        docs = self.nlp.pipe(map(self._text, rows))
        return [[code for code, chance in doc.cats.items() if chance >= 0.5] for doc in docs]


PEERS = {"scikit-learn SVM": SklearnSvm, "IAMsystem": Iamsystem, "spaCy textcat": SpacyTextcat}

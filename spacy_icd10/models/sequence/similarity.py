"""TF-IDF cosine similarities between a text and each code's concatenated dictionary terms."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..arrays import Array


class Similarities:
    def __init__(self, documents: Mapping[str, str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.documents = dict(documents)
        self._rows = {code: row for row, code in enumerate(documents)}
        self._vectorizer = TfidfVectorizer(analyzer=str.split)
        self._codes = self._vectorizer.fit_transform(documents.values()).astype("float32")
        self._by_stem = self._codes.T.tocsr()

    @classmethod
    def from_dictionary(cls, entries: Mapping[str, tuple[str, ...]]) -> "Similarities":
        terms = defaultdict(list)
        for term, codes in entries.items():
            for code in codes:
                terms[code].append(term)
        return cls({code: " ".join(terms[code]) for code in sorted(terms)})

    def __call__(self, texts: Sequence[str]) -> Array:
        """[texts, codes], for texts spelled as stems."""
        cosines: Array = (self._vectorizer.transform(texts).astype("float32") @ self._by_stem).toarray()
        return cosines

    def weight(self, code: str, stem: str) -> float:
        row, column = self._rows.get(code), self._vectorizer.vocabulary_.get(stem)
        return 0.0 if row is None or column is None else float(self._codes[row, column])

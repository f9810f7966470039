"""KFU's word vectors: CBOW, 200 dimensions, a window of 10, 5 negatives, words seen 10 times."""

from pathlib import Path

import spacy
from spacy.tokens import DocBin

from ..certificate import Form
from ..errors import InputError
from ..text.normalizer import TextNormalizer

_FEWEST_OCCURRENCES = 10


def train_vectors(text: Path, output: Path, language: str = "en") -> int:
    """Saves a blank pipeline with vectors, for `[initialize] vectors`. Gives their number.

    `text` is UTF-8 with a document a line, or a .spacy corpus.
    """
    from gensim.models import Word2Vec

    nlp = spacy.blank(language)
    normalizer = TextNormalizer(language, exclusions=False)
    if text.suffix == ".spacy":
        forms = (Form(doc.text) for doc in DocBin().from_disk(text).get_docs(spacy.blank(language).vocab))
        documents = [" , ".join(line for _, _, line in form.lines) for form in forms]
    else:
        documents = text.read_text("utf-8", errors="replace").splitlines()
    sentences = [[word.form for word in normalizer.analyze(document).words] for document in documents]
    model = Word2Vec(sg=0, vector_size=200, window=10, negative=5, min_count=_FEWEST_OCCURRENCES, workers=1)
    model.build_vocab(sentences)
    if not len(model.wv):
        raise InputError(f"{text}: no word occurs {_FEWEST_OCCURRENCES} times.")
    model.train(sentences, total_examples=len(sentences), epochs=10)
    nlp.vocab.vectors = spacy.vectors.Vectors(
        strings=nlp.vocab.strings,
        data=model.wv.vectors,
        keys=[nlp.vocab.strings.add(w) for w in model.wv.index_to_key],
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
    return len(model.wv)

"""KFU's word vectors: CBOW, 200 dimensions, a window of 10, 5 negatives, words seen 10 times."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.tokens import DocBin

from ..certificate import Form
from ..errors import InputError
from ..text.grammar import get_grammar
from ..text.normalizer import TextNormalizer

WIDTH = 200
_FEWEST_OCCURRENCES = 10


def _documents(text: Path, language: str) -> Iterator[str]:
    if text.suffix == ".spacy":
        for doc in DocBin().from_disk(text).get_docs(spacy.blank(language).vocab):
            yield " , ".join(line for _, _, line in Form(doc.text).lines)
    else:
        with text.open(encoding="utf-8", errors="replace") as file:
            yield from file


def train_vectors(text: Path, output: Path, language: str = "en", width: int = WIDTH) -> int:
    """Saves a blank pipeline with vectors, for `[initialize] vectors`. Gives their number.

    `text` is UTF-8 with a document a line, or a .spacy corpus.
    """
    from gensim.models.word2vec import LineSentence, Word2Vec

    normalizer = TextNormalizer(get_grammar(language))
    model = Word2Vec(sg=0, vector_size=width, window=10, negative=5, min_count=_FEWEST_OCCURRENCES, workers=1)
    with TemporaryDirectory() as folder:  # the text may not fit in memory, and is read eleven times
        words = Path(folder, "words.txt")
        with words.open("w", encoding="utf-8") as file:
            for document in _documents(text, language):
                print(*normalizer(document)[0], file=file)
        sentences = LineSentence(str(words))
        model.build_vocab(sentences)
        if not len(model.wv):
            raise InputError(f"{text}: no word occurs {_FEWEST_OCCURRENCES} times.")
        model.train(sentences, total_examples=model.corpus_count, epochs=10)
    nlp = spacy.blank(language)
    nlp.vocab.vectors = spacy.vectors.Vectors(
        strings=nlp.vocab.strings,
        data=model.wv.vectors,
        keys=[nlp.vocab.strings.add(w) for w in model.wv.index_to_key],
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
    return len(model.wv)

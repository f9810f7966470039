"""Runs the exported network with ONNX Runtime."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from ...text.line import Line, Word
from ..arrays import Array
from ..case import Case, Proposal
from . import layout
from .layout import Labels
from .merges import Merge, Merger

_CACHED_WORDS = 50_000
_LEAST_REPORTED = -4.0  # log-odds
# Rows at a time. This keeps each step within the processor's cache, and memory flat.
_CHUNK = 512
_WORD_CHUNK = 256


def compress(weights: Mapping[str, Array]) -> dict[str, Array]:
    """Half precision, and 8 bits with a scale for each row of the word table."""
    stored = {name: array.astype(np.float16) for name, array in weights.items()}
    stored["word_scales"] = (np.abs(weights["words"]).max(1) / 127 + 1e-9).astype(np.float32)
    stored["words"] = np.round(weights["words"] / stored["word_scales"][:, None]).astype(np.int8)
    return stored


def decompress(stored: Mapping[str, Array]) -> dict[str, Array]:
    weights = {name: array.astype(np.float32) for name, array in stored.items()}
    weights["words"] *= weights.pop("word_scales")[:, None]
    return weights


class _Graph:
    def __init__(self, graph: bytes, stored: Mapping[str, Array], part: str) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False
        prefix = part + "."
        weights = {
            n.removeprefix(prefix): a.astype(np.float32) for n, a in stored.items() if n.startswith(prefix)
        }
        self._weights = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
        options.add_external_initializers(list(weights), self._weights)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._names = [entry.name for entry in self._session.get_inputs()]

    def __call__(self, *inputs: Array) -> Array:
        output: Array = self._session.run(None, dict(zip(self._names, inputs)))[0]
        return output


class Runtime:
    def __init__(
        self,
        labels: Labels,
        merges: Sequence[Merge],
        stored: Mapping[str, Array],
        graphs: Mapping[str, bytes],
    ) -> None:
        self._labels = labels
        self._merge = Merger(merges, labels)
        self._words, self._scales = stored["words"], stored["word_scales"]
        self._encode, self._score_groups, self._score_members, self._decide = (
            _Graph(graphs[part], stored, part)
            for part in ("encoder", "group_scorer", "member_scorer", "decoder")
        )
        self._width = len(stored["encoder.norm.weight"])
        self._row_bytes = 4 * (3 + self._width)
        self._rows: dict[Word, int] = {}
        self._vectors = np.zeros((_CACHED_WORDS, self._words.shape[1]), np.float32)
        # Keys into Line.memo, one for each setting. New weights come with new keys.
        self._memo_keys = [object() for _ in range(layout.N_SETTINGS)]

    def _embed(self, lines: Sequence[Line]) -> None:
        words = set(chain.from_iterable([line.words for line in lines]))
        if len(self._rows) + len(words) >= len(self._vectors):
            self._rows = {}
            self._vectors = np.zeros((max(_CACHED_WORDS, len(words) + 1), self._words.shape[1]), np.float32)
        new = list(words.difference(self._rows))
        for start in range(0, len(new), _CHUNK):
            chunk = new[start : start + _CHUNK]
            features = [layout.word_features(word, len(self._words)) for word in chunk]
            lengths = np.array([len(row) for row in features])
            ids = np.fromiter(chain.from_iterable(features), np.int64)
            scaled = self._words[ids] * (layout.feature_weights(lengths) * self._scales[ids])[:, None]
            first = len(self._rows) + 1
            self._vectors[first : first + len(chunk)] = np.add.reduceat(scaled, lengths.cumsum() - lengths)
            self._rows.update(zip(chunk, range(first, first + len(chunk))))

    def _propose(self, all_states: Array, start: int) -> tuple[Array, Array, Array]:
        """For each likely group of a chunk of words: the word, the group's codes and their probabilities."""
        states = all_states[start : start + _WORD_CHUNK]
        words, groups, scores = layout.likely_groups(self._score_groups(states))
        return words + start, self._labels.members[groups], self._score_members(states, words, groups, scores)

    def _read(self, lines: Sequence[Line], settings: Sequence[int]) -> None:
        """Leaves on each line one row for each code it proposes: code, probability, position, state."""
        self._embed(lines)
        buckets = list(layout.bucket_lines(lines, settings, self._rows))
        table = np.zeros((0, 3 + self._width), np.float32)
        ends = [0] * len(lines)
        if buckets:
            states = np.concatenate(
                [self._encode(self._vectors[b.words], b.settings, b.proposers) for b in buckets]
            )
            parts = [self._propose(states, start) for start in range(0, len(states), _WORD_CHUNK)]
            found = layout.pool_by_line(
                np.concatenate([bucket.lines for bucket in buckets]),
                np.concatenate([bucket.positions for bucket in buckets]),
                *map(np.concatenate, zip(*parts)),
            )
            table = np.empty((len(found.line), 3 + self._width), np.float32)
            table[:, 0], table[:, 1], table[:, 2] = found.code, found.probability, found.position
            table[:, 3:] = states[found.proposer]
            ends = found.line.searchsorted(np.arange(len(lines)), "right").tolist()
        # As bytes, because a slice of the array would keep all of it alive.
        raw, size = table.tobytes(), self._row_bytes
        for line, setting, start, end in zip(lines, settings, [0, *ends], ends):
            line.memo[self._memo_keys[setting]] = raw[start * size : end * size]

    def __call__(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        """Each certificate's candidates, scored as log-odds. Also fills `underlying_scores`."""
        results: list[dict[str, Proposal]] = [{} for _ in cases]
        context = layout.contexts(cases)
        keys = self._memo_keys
        lines = [(line, s) for case, s in zip(cases, context[:, 0].tolist()) for line in case.read]
        unread = list(dict.fromkeys([pair for pair in lines if keys[pair[1]] not in pair[0].memo]))
        unread.sort(key=lambda pair: len(pair[0].words))
        for start in range(0, len(unread), _CHUNK):
            self._read(*zip(*unread[start : start + _CHUNK]))
        tables = [line.memo[keys[setting]] for line, setting in lines]
        line = np.arange(len(tables)).repeat([len(table) // self._row_bytes for table in tables])
        if not len(line):
            return results
        table = np.frombuffer(b"".join(tables), np.float32).reshape(len(line), -1)
        code, position = table[:, 0].astype(np.int64), table[:, 2].astype(np.int64)
        case_of_line = np.arange(len(cases)).repeat([len(case.read) for case in cases])
        found = layout.LineProposals(line, code, table[:, 1], position, np.arange(len(table)))
        found = self._merge(found, case_of_line)
        candidates = layout.gather_candidates(cases, case_of_line, found, self._labels.group)
        scores = self._score(candidates, table[:, 3:], context)

        (shown,) = (scores[:, 0] > _LEAST_REPORTED).nonzero()
        best, case_ids = candidates.best, candidates.case[shown]
        own_lines = best.line[shown] - case_of_line.searchsorted(case_ids)
        columns = (case_ids, best.code[shown], *scores[shown].T, own_lines, best.position[shown])
        names = self._labels.codes
        for case in cases:
            case.underlying_scores = {}
        for n, code_id, score, as_underlying, line_id, word in zip(*(column.tolist() for column in columns)):
            results[n][names[code_id]] = score, line_id, word, word
            cases[n].underlying_scores[names[code_id]] = as_underlying
        return results

    def _score(self, candidates: layout.Candidates, states: Array, context: Array) -> Array:
        scores = np.empty((len(candidates.case), 2), np.float32)
        for all_cases, all_rows, all_masks in candidates.buckets():
            step = max(1, _CHUNK // all_rows.shape[1])
            for start in range(0, len(all_cases), step):
                rows, mask = all_rows[start : start + step], all_masks[start : start + step]
                scores[rows[mask]] = self._decide(
                    candidates.best.code[rows],
                    states[candidates.best.proposer[rows]],
                    candidates.features[rows],
                    candidates.where[rows],
                    mask.astype(np.float32),
                    context[all_cases[start : start + step]],
                )[mask]
        return scores

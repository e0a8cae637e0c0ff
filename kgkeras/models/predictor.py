"""The questions that every kind of model answers, in the user's own labels."""

from typing import Any

import numpy as np
import pandas as pd

from kgkeras.evaluation.labelled import RankingTask, score_triples, top_answers


class Predictor:
    """A subclass gives its `knowledge` and its `_scoring`."""

    knowledge: Any
    _scoring: Any

    _validation: RankingTask | None = None

    def evaluate(
        self,
        x: Any,
        *,
        return_dict: bool = False,
        verbose: Any = "auto",
        callbacks: Any = None,
        filtered: bool = True,
        candidates: Any = None,
        skip_unknown: bool = False,
        **kwargs: Any,
    ) -> Any:
        """Returns `mrr`, `mr`, `hits_at_1`, `hits_at_3` and `hits_at_10` over both sides.

        Args:
            x: the facts to rank.
            return_dict: whether to return a dict, or a list in that order.
            verbose: as in Keras.
            callbacks: as in Keras.
            filtered: as in `rank`.
            candidates: as in `rank`.
            skip_unknown: as in `rank`.
            **kwargs: `batch_size` is accepted and has no effect.
        """
        task = validation_of_fit(self._validation, kwargs) or RankingTask(
            self.knowledge, x, filtered, candidates, skip_unknown
        )
        logs = task.evaluate(self._scoring(), self, callbacks, verbose)
        return logs if return_dict else list(logs.values())

    def rank(
        self,
        triples: Any,
        filtered: bool = True,
        candidates: Any = None,
        skip_unknown: bool = False,
    ) -> pd.DataFrame:
        """Returns each distinct fact with its `head_rank` and `tail_rank`. 1 is the best.

        A tie gets the mean of the best and the worst rank.

        Args:
            triples: the facts to rank.
            filtered: whether rivals that make a known fact, of any split, are left out.
            candidates: the labels of the rivals. The true answer competes whether or not it
                is among them.
            skip_unknown: whether facts with a label that the model lacks are skipped, with a
                warning that counts them. By default they are an error.
        """
        task = RankingTask(self.knowledge, triples, filtered, candidates, skip_unknown)
        tail_ranks, head_ranks = task.ranks(self._scoring())
        return task.graph.to_frame().assign(head_rank=head_ranks, tail_rank=tail_ranks)

    def predict(
        self, x: Any, batch_size: int | None = None, verbose: Any = 0, side: str = "tail"
    ) -> np.ndarray:
        """Returns one score per row of triples, in order. Higher is more plausible.

        Args:
            x: triples in any form that `read_triples` takes.
            batch_size: accepted as in Keras, with no effect.
            verbose: the same.
            side: with reciprocal relations a triple has two scores. `"tail"` gives the one by
                which tails are ranked, and `"head"` the one by which heads are.
        """
        return score_triples(self._scoring(), self.knowledge, x, side)

    def top_k(
        self,
        head: Any = None,
        relation: Any = None,
        tail: Any = None,
        k: int = 10,
        candidates: Any = None,
        exclude_known: bool = True,
    ) -> pd.DataFrame:
        """Fills the slot that is left out with its k best answers.

        Args:
            head: a label, or a list of labels for a batch of queries.
            relation: the same.
            tail: the same.
            k: the most answers for each query.
            candidates: the labels to choose from. By default, all.
            exclude_known: whether training facts are hidden.

        Returns:
            The columns `head`, `relation`, `tail`, `score` and `rank`, query by query.
        """
        slots = (head, relation, tail)
        return top_answers(self._scoring(), self.knowledge, slots, k, candidates, exclude_known)


def validation_of_fit(task: RankingTask | None, arguments: dict[str, Any]) -> RankingTask | None:
    """Takes the other arguments of `evaluate`. Returns the task if Keras's `fit` is the caller."""
    if task and arguments.get("_use_cached_eval_dataset"):
        return task
    if unknown := arguments.keys() - {"batch_size"}:
        raise TypeError(f"`evaluate` has no argument {sorted(unknown)}.")
    return None

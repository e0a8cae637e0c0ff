"""scikit-learn classifiers on a trained model's frozen vectors."""

from kgkeras.classifiers.per_relation import PerRelationClassifier

__all__ = ["PerRelationClassifier"]

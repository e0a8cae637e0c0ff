"""Every scorer beside its formula, in plain NumPy that shares no code with the package."""

import keras
import numpy as np
from keras import ops

import kgkeras as kg
from tests.helpers import as_complex, complex_score, transe

# e_a ⊗ e_b = Σ_c HAMILTON[a, b, c] e_c for the units 1, i, j, k, from ij = k, jk = i, ki = j.
HAMILTON = np.zeros((4, 4, 4))
HAMILTON[0], HAMILTON[:, 0] = np.eye(4), np.eye(4)
for a, b, c in ((1, 2, 3), (2, 3, 1), (3, 1, 2)):
    HAMILTON[a, b, c], HAMILTON[b, a, c], HAMILTON[a, a, 0] = 1, -1, -1


def length(x, norm=2):
    return np.linalg.norm(x, norm, axis=-1)


def halves(x):
    return np.split(x, 2, axis=-1)


def times(matrices, vectors):
    return (matrices @ vectors[..., None])[..., 0]


def outer(a, b):
    return a[..., :, None] * b[..., None, :]


def transh(h, r, t, norm=2):
    d, w = halves(r)
    plane = np.eye(h.shape[-1]) - outer(w, w) / length(w)[..., None, None] ** 2
    return -length(times(plane, h) + d - times(plane, t), norm)


def transr(h, r, t, norm=2):
    dim = h.shape[-1]
    space = r.shape[-1] // (dim + 1)
    matrix = np.eye(space, dim) + r[..., space:].reshape(*r.shape[:-1], space, dim) / dim
    return -length(times(matrix, h) + r[..., :space] - times(matrix, t), norm)


def transd(h, r, t):
    (h, hp), (d, rp), (t, tp) = map(halves, (h, r, t))
    identity = np.eye(h.shape[-1])
    return -length(times(outer(rp, hp) + identity, h) + d - times(outer(rp, tp) + identity, t))


def rotate(h, r, t, norm=2):
    return -length(as_complex(h) * np.exp(1j * r) - as_complex(t), norm)


def pairre(h, r, t, norm=2):
    a, b = halves(r)
    return -length(a * h / length(h)[..., None] - b * t / length(t)[..., None], norm)


def simple(h, r, t):
    (h1, h2), (r1, r2), (t1, t2) = map(halves, (h, r, t))
    return ((h1 * r1 * t2).sum(-1) + (t1 * r2 * h2).sum(-1)) / 2


def hole(h, r, t):
    return sum(r[..., k] * (h * np.roll(t, -k, -1)).sum(-1) for k in range(h.shape[-1]))


def quate(h, r, t):
    h, r, t = (x.reshape(*x.shape[:-1], 4, -1) for x in (h, r, t))
    r = r / np.linalg.norm(r, axis=-2, keepdims=True)
    return np.einsum("...an,...bn,abc,...cn->...", h, r, HAMILTON, t)


def rescal(h, r, t):
    dim = h.shape[-1]
    matrix = r.reshape(*r.shape[:-1], dim, dim).swapaxes(-1, -2) / np.sqrt(dim)
    return (outer(h, t) * matrix).sum((-1, -2))


@keras.saving.register_keras_serializable("tests")
class Direct(kg.layers.ScoringLayer):
    def score(self, head, relation, tail):
        return -ops.sum(ops.square(head * relation - tail), axis=-1)


@keras.saving.register_keras_serializable("tests")
class Narrow(kg.layers.ScoringLayer):
    """Owns a weight, has relations of another width, and leaves its config to Keras."""

    metric = "dot"

    def __init__(self, width, **kwargs):
        super().__init__(**kwargs)
        self.width = width

    def relation_width(self, dim):
        return self.width

    def build(self, shapes):
        self.mix = self.add_weight((shapes[1][-1], shapes[0][-1]), "glorot_uniform")

    def query(self, head, relation):
        return head * ops.matmul(relation, self.mix)


def with_norm(formula):
    return lambda h, r, t: formula(h, r, t, norm=1)


L = kg.layers
TWELVE = {
    "TransE": (L.TransELayer, transe(2)),
    "TransH": (L.TransHLayer, transh),
    "TransR": (L.TransRLayer, transr),
    "TransD": (L.TransDLayer, transd),
    "RotatE": (L.RotatELayer, rotate),
    "PairRE": (L.PairRELayer, pairre),
    "DistMult": (L.DistMultLayer, lambda h, r, t: (h * r * t).sum(-1)),
    "ComplEx": (L.ComplExLayer, complex_score),
    "SimplE": (L.SimplELayer, simple),
    "HolE": (L.HolELayer, hole),
    "QuatE": (L.QuatELayer, quate),
    "RESCAL": (L.RESCALLayer, rescal),
}
BUILT_IN = {
    **TWELVE,
    "TransE L1": (lambda: L.TransELayer(1), transe(1)),
    "TransR L1, narrow": (lambda: L.TransRLayer(1, space=6), with_norm(transr)),
    "RotatE L1": (lambda: L.RotatELayer(1), with_norm(rotate)),
}

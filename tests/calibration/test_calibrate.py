import numpy as np
import pytest

import kgkeras as kg
from kgkeras.calibration.evidence import evidence
from kgkeras.errors import DataWarning, NotCalibratedError
from tests.helpers import complex_score


@pytest.fixture(scope="module")
def twin(trained, splits):
    return kg.models.LinkPredictor(splits.train, dim=32)


@pytest.fixture
def model(twin, trained):
    twin.set_weights(trained.get_weights())
    twin.calibration = None
    return twin


def wrong(facts):
    """No relation of the ring reaches two steps on."""
    return sorted({(h, r, f"e{(int(h[1:]) + 2) % 40}") for h, r, _ in facts})


@pytest.mark.parametrize("context", [None, True])
@pytest.mark.parametrize("negatives", [lambda s: None, lambda s: wrong(s.train), None])
def test_it_tells_true_from_false(model, splits, negatives, context):
    given = (
        negatives(splits) if negatives else kg.sampling.HardNegativeSampler(splits.train, pool=2)
    )
    model.calibrate(splits.valid, given, 0.5, context=context)
    triples = [*splits.test, *wrong(splits.test)]
    truth, chances = np.arange(len(triples)) < len(splits.test), model.predict_proba(triples)
    assert (model.classify(triples) == truth).mean() > 0.9
    assert np.abs(chances - truth).mean() < 0.2
    assert (model.classify(triples, threshold=0.9) == (chances >= 0.9)).all()
    assert model.predict_proba(triples[::-1] * 2) == pytest.approx([*chances[::-1]] * 2, abs=1e-4)
    assert model.predict_proba([]).shape == model.classify([]).shape == (0,)


def test_the_base_rate_follows_bayes_rule_and_is_stated(model, splits):
    assert "base rate 0.5, against sampled" in repr(model.calibrate(splits.valid))
    even = model.predict_proba(splits.test)
    model.calibrate(splits.valid, base_rate=0.1)
    assert model.predict_proba(splits.test) == pytest.approx(even / (even + 9 * (1 - even)))
    false = wrong(splits.train)
    assert model.calibrate(splits.valid, false).base_rate == 36 / (36 + len(false))


def test_each_relation_is_judged_by_its_own_threshold(model, splits):
    model.calibrate(splits.valid).thresholds[:] = [0, 1, 1]
    assert model.classify(wrong(splits.test)).tolist() == [
        relation == "next" for _, relation, _ in wrong(splits.test)
    ]
    model.calibration.thresholds["nxet"] = 0.5
    with pytest.raises(ValueError, match='"nxet", which is no relation'):
        model.classify(splits.test)


def test_the_evidence_is_as_documented(trained, splits):
    entities, relations = trained.get_weights()[:2]
    facts, rivals = splits.train.ids.tolist(), np.arange(0, 40, 2)
    rows = evidence(trained._scoring(), trained.knowledge, splits.test.ids, rivals)
    for (h, r, t), row in zip(splits.test.ids.tolist(), rows, strict=True):
        for side, (anchor, answer) in enumerate([(h, t), (t, h)]):
            scores = complex_score(entities[anchor], relations[2 * r + side], entities)
            known = {f[2 - 2 * side] for f in facts if (f[2 * side], f[1]) == (anchor, r)}
            others = [e for e in rivals if e != answer]
            new = [e for e in others if e not in known]
            above = 1 / (1 + np.exp(4.0 * (scores[answer] - scores[new]).astype(float)))
            sums = [np.exp(scores[[answer, *some]]).sum() for some in (others, new)]
            counts = [above.sum(), len(known), sum(f[::2].count(anchor) for f in facts)]
            shares = np.exp(scores[answer]) / sums
            expected = [scores[answer], *np.log(sums), *shares, *np.log1p(counts)]
            assert row[side::2] == pytest.approx(expected, abs=1e-4)


def test_test_facts_have_no_say(model, trained, splits):
    unaware = kg.models.LinkPredictor(splits.train.take(slice(None)), dim=32)
    unaware.set_weights(trained.get_weights())
    lines = unaware.calibrate(list(splits.valid)).lines
    np.testing.assert_array_equal(model.calibrate(splits.valid).lines, lines)


@pytest.mark.parametrize("context", [False, True])
def test_it_is_saved_with_the_model(model, splits, tmp_path, context):
    model.calibrate(splits.valid, base_rate=0.3, context=context).thresholds["next"] = 0.9
    model.save(tmp_path / "model.keras")
    loaded = kg.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(*(m.predict_proba(splits.test) for m in (model, loaded)))
    assert loaded.calibration.thresholds.equals(model.calibration.thresholds)
    assert repr(loaded.calibration) == repr(model.calibration)


@pytest.mark.parametrize("method", ["predict_proba", "classify"])
def test_no_calibration_or_a_stale_one_says_what_to_do(model, splits, method):
    with pytest.raises(NotCalibratedError, match=r"not calibrated. Call model.calibrate\(valid\)"):
        getattr(model, method)(splits.test)
    model.calibrate(splits.valid)
    model.set_weights([1.01 * weight for weight in model.get_weights()])
    with pytest.raises(NotCalibratedError, match="weights changed"):
        getattr(model, method)(splits.test)


def test_triples_marked_false_are_never_taken_as_true(model, splits):
    frame = splits.valid.to_frame().assign(label=[1, 0, 1] * 12)
    for table in (frame.rename(columns={"label": "ok"}), frame.assign(note="seen")):
        with pytest.raises(ValueError, match=r"mark 12 triples as false.*read_labelled"):
            model.calibrate(table)
    assert model.calibrate(frame.assign(label=1)).sampled
    with pytest.raises(ValueError, match="no false triples"):
        model.calibrate(*kg.read_labelled(frame.assign(label=1)))


def test_doubtful_examples_are_reported(model, splits):
    with pytest.warns(DataWarning, match="are training facts"):
        model.calibrate(splits.train)
    clean = model.calibrate(splits.valid).lines
    with pytest.warns(DataWarning, match="are training facts.*left out"):
        assert np.array_equal(model.calibrate([*splits.train, *splits.valid]).lines, clean)
    with pytest.warns(DataWarning, match="36 false triples .* are true facts too"):
        model.calibrate(splits.valid, [*wrong(splits.train), *splits.valid])
    with pytest.warns(DataWarning, match="rough"):
        model.calibrate(list(splits.valid)[:1], wrong(splits.valid)[:1])
    with pytest.raises(ValueError, match="no false triples"), pytest.warns(DataWarning):
        model.calibrate(splits.valid, splits.valid)
    with pytest.raises(ValueError, match="just the model's entities"):
        model.calibrate(splits.valid, kg.sampling.UniformSampler(list(splits.valid)[:3]))

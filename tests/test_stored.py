"""What a release stored must open in every later one. Add files here; never change one."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import chain
from numpy.testing import assert_allclose

import graphmover as gm

STORED = Path(__file__).with_name("stored")


def test_format_1_pickles_open():
    data, fitted = pickle.loads((STORED / "wwls_format_1.pickle").read_bytes())
    assert data.graphs == [chain("CCO", edge_labels=[1, 2], features=[1, 2, 3]), chain("CCN")]
    assert (data.target.tolist(), data.name) == (["a", "b"], "pair")
    assert_allclose(fitted.transform([chain("CCO")]), np.exp([[0, -1]]))


def test_format_1_models_open_predict_and_train():
    pickled, graphs, expected = pickle.loads((STORED / "wgdl_format_1.pickle").read_bytes())
    for model in pickled, gm.WGDLClassifier.load(STORED / "wgdl_format_1.npz"):
        assert_allclose(model.predict_proba(graphs), expected, atol=1e-4)
        assert model.set_params(warm_start=True).fit(graphs, ["a", "b", "b"]).n_epochs_ == 40


@pytest.mark.parametrize("stored", [chain("C"), gm.Dataset([]), gm.WWLS(), gm.GINClassifier()])
def test_a_newer_format_is_refused(stored):
    with pytest.raises(ValueError, match=r"format 99.*upgrade graphmover"):
        stored.__setstate__(stored.__getstate__() | {"format": 99})


def test_format_1_searches_and_projections_open():
    stored = pickle.loads((STORED / "wrappers_format_1.pickle").read_bytes())
    graphs, search, classifier, transformers = stored
    assert search.kneighbors(graphs)[1].tolist() == [[0], [1], [2]]
    assert classifier.predict(graphs).tolist() == ["a", "b", "c"]
    for transformer, expected in transformers:
        assert_allclose(transformer.transform(graphs), expected, atol=1e-12)

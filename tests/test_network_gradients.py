import jax_oracle
import numpy as np
import pytest
from helpers import random_graph
from numpy.testing import assert_allclose

import graphmover as gm

PAPER = dict(gm.WGDLClassifier.PAPER)
SMALL = {"keys_per_class": 3, "sinkhorn_iterations": 6}
PADDED = {"key_resize": "pad", "key_size_ratio": 2}


@pytest.mark.parametrize(
    ("kind", "parameters", "features", "directed"),
    [
        (gm.WGDLClassifier, SMALL, False, False),
        (gm.WGDLClassifier, SMALL | PAPER | {"beta": 0.01}, False, False),
        (gm.WGDLClassifier, SMALL | {"lam": 0, "activation": "leaky_relu"}, True, True),
        (gm.WGDLClassifier, SMALL | {"lam": 300, "sinkhorn_iterations": 40}, True, False),
        (gm.WGDLClassifier, SMALL | PADDED, False, False),
        (gm.WGDLClassifier, SMALL | PADDED | {"activation": "leaky_relu"}, False, False),
        (gm.GCNClassifier, {}, True, True),
        (gm.GINClassifier, {}, False, False),
    ],
)
def test_loss_and_gradients_equal_autograd(kind, parameters, features, directed, tmp_path):
    rng = np.random.default_rng(0)
    sizes = 3, 9, 5, 12, 5, 7, 4
    graphs = [
        random_graph(rng, n, degree=4, directed=directed, features=2 * features) for n in sizes
    ]
    y, weights = np.arange(7) % 3, {0: 1, 1: 3, 2: 0.5}
    model = kind(**parameters).set_params(
        hidden_sizes=(70, 20, 18),
        head_size=9,
        epochs=5,
        weight_decay=0,
        max_gradient_norm=None,
        class_weight=weights,
        warm_start=True,
        random_state=0,
    )

    def arrays():
        model.save(tmp_path / "model.npz")
        with np.load(tmp_path / "model.npz") as file:
            return {k: file[k].reshape(v.shape) for k, v in model._model.arrays.items()}

    # One batch is one step of Adam, whose first moment then reveals the gradient.
    model.fit(graphs, y)
    before = arrays()
    model.set_params(epochs=1).fit(graphs, y)
    after = arrays()

    loss, gradients = jax_oracle.loss_and_gradients(
        model, before, graphs, y, np.array([weights[c] for c in y])
    )
    assert model.history_["loss"][-1] == pytest.approx(float(loss), rel=1e-4, abs=1e-5)
    trained = [name for name in before if f"adam.mean.{name}" in before]
    assert len(trained) >= 7
    for name in trained:
        ours = (after[f"adam.mean.{name}"] - 0.9 * before[f"adam.mean.{name}"]) / 0.1
        scale = float(np.abs(gradients[name]).max())
        assert scale > 0
        assert_allclose(ours, gradients[name], atol=5e-3 * scale + 1e-6, err_msg=name)


def test_blank_nodes_of_a_padded_key_get_no_gradient_through_relu():
    graphs = [random_graph(np.random.default_rng(n), n) for n in (3, 9, 5, 12)]
    model = gm.WGDLClassifier(**SMALL | PADDED, random_state=0)
    before, after = (
        model.set_params(epochs=epochs).fit(graphs, [0, 1, 0, 1]).dictionary_ for epochs in (0, 2)
    )
    blank = ~before.features.any(axis=2)
    assert blank.any()
    assert not after.features[blank].any()

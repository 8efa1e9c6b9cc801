import json
import pickle
import zipfile

import numpy as np
import pytest
from helpers import chain, clique, renumbered, run_script
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

import graphmover as gm
from graphmover import _progress

KINDS = [gm.WGDLClassifier, gm.GCNClassifier, gm.GINClassifier]
DATA = gm.make_motif_graphs(45, random_state=0)
X, Y = DATA.graphs, np.array(["house", "ring", "star"])[DATA.target]


def small(kind=gm.WGDLClassifier, **parameters):
    keys = {"keys_per_class": 2} if kind is gm.WGDLClassifier else {}
    defaults = {"hidden_sizes": (24, 8), "epochs": 3, "random_state": 0}
    return kind(**defaults | keys | parameters)


@pytest.mark.parametrize("kind", KINDS)
def test_the_defaults_learn_motifs(kind):
    train, test = (
        gm.make_motif_graphs(150, random_state=1),
        gm.make_motif_graphs(90, random_state=2),
    )
    model = kind(epochs=30, random_state=0).fit(train.graphs, train.target)
    assert model.score(test.graphs, test.target) > 0.9
    assert model.history_["cross_entropy"][-1] < model.history_["cross_entropy"][0] / 3


def test_outputs():
    model = small().fit(X, Y)
    assert model.classes_.tolist() == ["house", "ring", "star"]
    assert_allclose(model.predict_proba(X).sum(1), 1)
    assert_array_equal(model.predict(X), model.classes_[model.predict_proba(X).argmax(1)])
    assert_array_equal(small().fit_transform(iter(X), Y), model.transform(X))
    assert model.transform(X).shape == (45, 6)
    assert model.predict([]).shape == (0,)
    assert set(model.history_) == {"loss", "cross_entropy", "accuracy", "wd_ratio"}
    features, adjacency, classes, _ = model.dictionary_
    assert features.shape == (6, round(np.mean([g.n_nodes for g in X])), 3)
    assert_array_equal(adjacency, adjacency.swapaxes(1, 2))
    assert 0 <= adjacency.min() < adjacency.max() <= 1
    assert classes.tolist() == ["house", "house", "ring", "ring", "star", "star"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_prediction_depends_on_its_graph_alone(kind):
    model, rng = small(kind).fit(X, Y), np.random.default_rng(0)
    alone = np.vstack([model.predict_proba([renumbered(graph, rng)]) for graph in X[:9]])
    assert_allclose(model.predict_proba([*X * 7, clique(30)])[:9], alone, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_threads_never_change_the_model_but_the_seed_does(kind):
    one, two, other = (
        kind(epochs=2, n_jobs=n_jobs, random_state=seed).fit(X, Y).predict_proba(X * 4)
        for n_jobs, seed in [(1, 0), (2, 0), (2, 1)]
    )
    assert_array_equal(one, two)
    assert not np.allclose(one, other)


@pytest.mark.parametrize("resize", ["repeat", "pad"])
def test_keys_start_as_graphs_of_their_class_even_of_a_small_one(resize):
    model = small(epochs=0, keys_per_class=3, key_size_ratio=2, key_resize=resize)
    features, adjacency, *_ = model.fit([chain("CCC"), chain("OOO")], [0, 1]).dictionary_
    copies = {"repeat": 2, "pad": 1}[resize]
    assert features.sum(1).tolist() == [[3 * copies, 0]] * 3 + [[0, 3 * copies]] * 3
    assert adjacency.sum((1, 2)).tolist() == [4 * copies] * 6


def test_the_keys_encoder_follows_with_momentum():
    start = small(epochs=0).fit(X, Y)._model.arrays
    after = small(epochs=1, batch_size=99, momentum=0.75).fit(X, Y)._model.arrays
    expected = 0.75 * start["encoder.1.weight"] + 0.25 * after["encoder.1.weight"]
    assert_allclose(after["keys.encoder.1.weight"], expected, atol=1e-7)


def test_unseen_labels_unseen_degrees_and_empty_graphs():
    empty = gm.Graph([])
    model = small().fit([*X, empty], [*Y, "ring"])
    assert_array_equal(model.transform([chain("CS")]), model.transform([chain("CP")]))
    assert np.isfinite(model.predict_proba([empty])).all()

    def star(n):
        return gm.Graph([(0, v) for v in range(1, n + 1)])

    model = small().fit([star(2), star(3), star(9)], [0, 0, 1])
    columns = model._model.inputs.encode([star(5), star(50), gm.Graph([(0, 0)], n_nodes=2)])[4]
    assert columns[[0, 6, -2, -1]].tolist() == [2, 3, 0, 0]
    assert np.isfinite(model.predict_proba([star(50)])).all()


def test_real_features_are_used_whatever_their_scale():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    graphs = [chain("CCC", features=[[1e9 + 1e6 * rng.normal(3 * c), 0.1]] * 3) for c in y]
    assert small(epochs=60).fit(graphs[:50], y[:50]).score(graphs[50:], y[50:]) > 0.85
    with pytest.raises(ValueError, match="graph 0 has no features"):
        small().fit(graphs, y).predict(X)


def test_class_weight_moves_an_undecidable_case():
    graphs, y = [chain("CC")] * 40, [0] * 30 + [1] * 10
    for weights, expected in (None, 0.25), ("balanced", 0.5), ({0: 1, 1: 9}, 0.75):
        model = small(gm.GCNClassifier, class_weight=weights, standardize=False, batch_size=40)
        model.set_params(epochs=300, learning_rate=0.01).fit(graphs, y)
        assert model.predict_proba(graphs[:1])[0, 1] == pytest.approx(expected, abs=0.02)


def test_early_stopping_keeps_the_best_epoch():
    noise = np.random.default_rng(0).permutation(Y)
    model = small(early_stopping=True, patience=4, epochs=500, learning_rate=0.02)
    losses = model.fit(X[:30], noise[:30], validation_data=(X[30:], noise[30:])).history_[
        "validation_loss"
    ]
    assert model.n_epochs_ == losses.argmin() + 1 == len(losses) - 4
    chances = model.predict_proba(X[30:])[range(15), np.searchsorted(model.classes_, noise[30:])]
    assert -np.log(chances).mean() == pytest.approx(losses.min())
    assert len(model.fit(X, noise).history_["validation_accuracy"]) < 500


def test_a_warm_start_keeps_a_better_model_and_refuses_a_skewed_sample():
    model = small(early_stopping=True, patience=3, epochs=99, learning_rate=0.02, warm_start=True)
    before = model.fit(X, Y).predict_proba(X)
    assert_array_equal(model.set_params(learning_rate=10).fit(X, Y).predict_proba(X), before)
    with pytest.raises(ValueError, match="every class"):
        model.fit(X[:1], Y[:1])


def test_keys_of_one_node_survive_a_file(tmp_path):
    model = small(key_size_ratio=0.01, hidden_sizes=range(4, 6)).fit(X, Y)
    model.save(tmp_path / "model.npz")
    assert_array_equal(
        gm.WGDLClassifier.load(tmp_path / "model.npz").transform(X), model.transform(X)
    )


def test_validation_data_alone_changes_nothing():
    watched = small().fit(X, Y, validation_data=(X[:5], Y[:5]))
    assert_array_equal(watched.predict_proba(X), small().fit(X, Y).predict_proba(X))
    assert watched.history_["validation_accuracy"][-1] == pytest.approx(watched.score(X[:5], Y[:5]))


@pytest.mark.parametrize("kind", KINDS)
def test_training_continues_exactly_from_memory_a_file_or_a_pickle(kind, tmp_path):
    whole = small(kind, epochs=6, schedule="constant", class_weight={"ring": 2}).fit(X, Y)
    half = clone(whole).set_params(epochs=np.int64(3), warm_start=True).fit(X, Y)
    half.save(tmp_path / "model.npz")
    for model in kind.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(half)), half:
        assert model.get_params() == half.get_params()
        assert_array_equal(model.fit(X, Y).predict_proba(X), whole.predict_proba(X))
        assert_array_equal(model.history_["loss"], whole.history_["loss"])
        assert model.classes_.dtype == Y.dtype
    with pytest.raises(ValueError, match="sizes in the network have changed"):
        half.set_params(head_size=5).fit(X, Y)


def test_a_saved_model_is_a_plain_versioned_npz(tmp_path):
    model = small().fit(X, Y)
    model.save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz", allow_pickle=False) as file:
        assert json.loads(file["graphmover"].tobytes())["format"] == 1
        assert_array_equal(file["keys.features"], model.dictionary_.features.ravel())
    assert [file.name for file in tmp_path.iterdir()] == ["model.npz"]


def test_a_failed_save_harms_nothing(tmp_path):
    model = small().fit(X, Y)
    with pytest.raises(FileNotFoundError):
        model.save(tmp_path / "missing" / "model.npz")
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError, match="folder"):
        model.save(tmp_path / "folder")
    assert [file.name for file in tmp_path.iterdir()] == ["folder"]


def test_damaged_and_foreign_files_are_refused(tmp_path):
    path = tmp_path / "model.npz"
    model = small().fit(X, Y)
    model.save(path)
    content, rng = path.read_bytes(), np.random.default_rng(0)
    with np.load(path) as file:
        arrays = dict(file)

    def refused(message, kind=gm.WGDLClassifier):
        with pytest.raises(ValueError, match=f"cannot load .*model.npz.*{message}"):
            kind.load(path)

    refused("it holds a WGDLClassifier", gm.GCNClassifier)
    for size in 0, 100, len(content) - 1:
        path.write_bytes(content[:size])
        refused("not a whole .npz")
    for place in rng.integers(len(content), size=60):
        path.write_bytes(content[:place] + bytes([content[place] ^ 16]) + content[place + 1 :])
        try:
            loaded = gm.WGDLClassifier.load(path)
        except (ValueError, MemoryError):
            continue
        assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))

    header = json.loads(arrays["graphmover"].tobytes())
    for change, message in [
        ({"graphmover": np.array([{}], object)}, "not a whole array"),
        ({"graphmover": np.frombuffer(b"[]", np.uint8)}, "description is damaged"),
        (
            {"graphmover": np.frombuffer(json.dumps(header | {"format": 9}).encode(), "u1")},
            "upgrade",
        ),
        ({"head.1.bias": np.zeros(2, np.float32)}, "has 2 values, not 3"),
    ]:
        np.savez(path, **arrays | change)
        refused(message)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("other.npy", "")
    refused("no array")
    with pytest.raises(FileNotFoundError):
        gm.WGDLClassifier.load(tmp_path / "missing.npz")


def test_divergence_is_an_error_and_keeps_a_finite_model():
    model = small(warm_start=True).fit(X, Y)
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="training diverged in epoch 1"):
        model.set_params(learning_rate=1e25).fit(X, Y)
    assert_array_equal(model.predict_proba(X), before)
    with pytest.raises(ValueError, match="training diverged"):
        small(gm.GCNClassifier, learning_rate=1e12, batch_size=99, epochs=9).fit(X, Y)


def test_costs_that_underflow_the_papers_kernel_train():
    graphs, y = [gm.Graph(clique(n).edges) for n in range(8, 40, 2)], np.arange(16) // 8
    model = gm.WGDLClassifier(
        scale_adjacency=False, bound_points=False, epochs=2, random_state=0
    ).fit(graphs, y)
    assert np.median(model.transform(graphs)) > 1e4
    assert np.isfinite(model.predict_proba(graphs)).all()


def test_ctrl_c_leaves_the_last_whole_epoch():
    run_script("""
        import pytest
        from graphmover._progress import ProgressBar
        data = gm.make_motif_graphs(200, random_state=0)
        def interrupt(self, done, *rest):
            if done >= 2:
                raise KeyboardInterrupt
        update, ProgressBar.update = ProgressBar.update, interrupt
        model = gm.WGDLClassifier(epochs=10**6, schedule="constant", random_state=0)
        with pytest.raises(KeyboardInterrupt):
            model.fit(data.graphs, data.target)
        ProgressBar.update = update
        kept = model.predict_proba(data.graphs)
        assert len(model.history_["loss"]) == model.n_epochs_ >= 2
        model.set_params(epochs=model.n_epochs_).fit(data.graphs, data.target)
        assert (model.predict_proba(data.graphs) == kept).all()
    """)


def test_the_progress_bar_shows_the_loss(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_DELAY_SECONDS", 0)
    loss = small().fit(X, Y).history_["loss"][-1]
    assert f"loss {loss:.4f}]" in capsys.readouterr().err


def test_grid_search_in_other_processes():
    search = GridSearchCV(small(), {"lam": [0, 1]}, cv=2)
    serial = search.fit(X, Y).cv_results_["mean_test_score"]
    assert_array_equal(search.set_params(n_jobs=2).fit(X, Y).cv_results_["mean_test_score"], serial)


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"hidden_sizes": ()}, ValueError, "hidden_sizes"),
        ({"hidden_sizes": (8, 0)}, ValueError, "hidden_sizes"),
        ({"hidden_sizes": (60_000,) * 9}, MemoryError, "memory for the network"),
        ({"epochs": 1.5}, TypeError, "epochs"),
        ({"batch_size": 0}, ValueError, "batch_size"),
        ({"lam": -1}, ValueError, "lam"),
        ({"momentum": np.nan}, ValueError, "momentum"),
        ({"key_size_ratio": 1e9}, ValueError, "lower key_size_ratio"),
        ({"node_input": "features"}, ValueError, "graph 0 has no features"),
        ({"class_weight": {"ring": -1}}, ValueError, "class_weight"),
    ],
)
def test_bad_parameters(parameters, error, message):
    with pytest.raises(error, match=message):
        small(**parameters).fit(X, Y)


def test_bad_input():
    with pytest.raises(NotFittedError):
        small().predict(X)
    with pytest.raises(ValueError, match="45 graphs and 44 classes"):
        small().fit(X, Y[1:])
    with pytest.raises(ValueError, match="at least 2 classes"):
        small().fit(X, [1] * 45)
    with pytest.raises(ValueError, match="continuous"):
        small().fit(X, np.linspace(0, 1, 45))
    with pytest.raises(ValueError, match="'kite' is not among"):
        small().fit(X, Y, validation_data=(X[:1], ["kite"]))
    with pytest.raises(ValueError, match="graph 0 has no labels"):
        small().fit(X, Y).predict([gm.Graph([(0, 1)])])


def test_keys_large_enough_to_be_multiplied_in_bands():
    model = gm.WGDLClassifier(keys_per_class=2, key_size_ratio=8, epochs=2, random_state=0)
    first, last = model.fit(X[:12], Y[:12]).history_["loss"]
    assert last < first

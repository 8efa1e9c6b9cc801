"""Fuzzers and soaks. Each runs in a process of its own, where a crash or a hang fails one test.

``python tests/strain.py NAME ROUNDS [SEED]`` runs one for longer.
"""

import contextlib
import faulthandler
import json
import multiprocessing
import os
import random
import re
import signal
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from helpers import MEASURES, random_graphs
from numpy.testing import assert_array_equal
from rdkit import Chem
from sklearn.base import clone

import graphmover as gm
from graphmover import _jobs
from graphmover._batch import Batch
from graphmover.measures._embedded import Recipe
from graphmover.measures._search import Indexed

REFUSALS = ValueError, MemoryError
GRAPHS = random_graphs(0, 40, features=2)
CLASSES = np.arange(40) % 2
TOKENS = [*',;\t\n\r"[]<>-.# 0', "", "\0", "é", "nan", "1e999", "9" * 30, "-1", "999999", "$$$$"]
NUMBERS = [0, 1, -1, 2, 3, 7, 100, 2**31 - 1, -(2**31)]
REALS = [0.0, 1.0, -1.0, 0.5, 5e-324, 1e-300, 1e300, 1.7e308, -1.7e308, np.inf, np.nan]


def mutate(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at, span = rng.randrange(len(content) + 1), rng.choice([0, 1, 1, 2, 20])
        other = rng.randrange(len(content) + 1)
        pieces = [rng.choice(TOKENS).encode()] * 3 + [rng.randbytes(1), content[other : other + 30]]
        content[at : at + span] = rng.choice(pieces)
    return bytes(content)


def fuzz_files(rounds, rng):
    node = '<node id="{}"><data key="k">C</data></node>'
    samples = {
        "a.csv": 'Title\nname;smiles;target\n"a;b";CCO;1,5\nc;c1ccccc1;2\n',
        "a.smi": "CCO ethanol\nC[NH3+] ion\n",
        "a.sdf": (Chem.MolToMolBlock(Chem.MolFromSmiles("CC=O")) + "> <target>\n1\n\n$$$$\n") * 2,
        "a.gml": 'graph [\ntarget 1 node [ id 4 label "C" ] node [ id 2 label "O" ]\n'
        "edge [ source 2 target 4 label 1 ] ]",
        "a.graphml": '<graphml><key id="k" for="node" attr.name="label" attr.type="string"/><graph>'
        f'{node.format(0)}{node.format(1)}<edge source="0" target="1"/></graph></graphml>',
        "tu/X_A.txt": "1, 2\n2, 1\n3, 4\n",
        "tu/X_graph_indicator.txt": "1\n1\n2\n2\n",
        "tu/X_node_labels.txt": "0\n1\n1\n2\n",
        "tu/X_edge_labels.txt": "0\n0\n1\n",
        "tu/X_node_attributes.txt": "0.5, 1\n1, 2\n3, 4\n5, 6\n",
        "tu/X_graph_labels.txt": "1\n-1\n",
    }
    Path("tu").mkdir()
    samples = {Path(name): text.encode() for name, text in samples.items()}
    with zipfile.ZipFile("tu.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in samples.items():
            path.write_bytes(content)
            archive.write(path)
    samples[Path("tu.zip")], read = Path("tu.zip").read_bytes(), 0
    for _ in range(rounds):
        path = rng.choice(list(samples))
        path.write_bytes(mutate(samples[path], rng))
        with contextlib.suppress(*REFUSALS):
            data = gm.read_graphs(path.parts[0], progress=False)
            assert np.isfinite(gm.WWLS().distances(data.graphs[:5])).all()
            read += 1
        path.write_bytes(samples[path])
    assert 0 < read < rounds


def fuzz_models(rounds, rng):
    model = gm.WGDLClassifier(hidden_sizes=(4, 3), head_size=3, keys_per_class=2, epochs=1)
    model.fit(GRAPHS, CLASSES).save("model.npz")
    content, loaded = Path("model.npz").read_bytes(), 0
    with np.load("model.npz") as file:
        arrays = dict(file)
    header = arrays["graphmover"].tobytes().decode()
    values = list(
        re.finditer(r'(?<=[ \[])(-?\d[\d.e-]*|true|false|null|"[^"]*")(?=[,\]}])', header)
    )
    for _ in range(rounds):
        if rng.random() < 0.3:
            Path("bad.npz").write_bytes(mutate(content, rng))
        else:  # A whole archive, whose description lies.
            old, new = rng.choice(values), rng.choice([*NUMBERS, *REALS, None, "", [], {}, True])
            text = header[: old.start()] + json.dumps(new) + header[old.end() :]
            np.savez("bad.npz", **arrays | {"graphmover": np.frombuffer(text.encode(), np.uint8)})
        with contextlib.suppress(*REFUSALS, TypeError):
            again = gm.WGDLClassifier.load("bad.npz")
            if again._model.design["Dictionary"]["Iterations"] <= 100:
                assert np.isfinite(again.predict_proba(GRAPHS[:3])).all()
                assert len(again.predict(GRAPHS[:3])) == 3
                loaded += 1
    assert 0 < loaded < rounds


def fuzz_exports(rounds, rng):
    """Call past Python's validation, with arrays of the right types and any content."""
    runner, answered = _jobs.Runner(2), 0

    def spoil(array):
        array = array.copy()
        if array.size and rng.random() < 0.15:
            pool = REALS if array.dtype.kind == "f" else NUMBERS
            array.flat[rng.randrange(array.size)] = rng.choice(pool)
        return array[:-1] if rng.random() < 0.02 else array

    for _ in range(rounds):
        graphs = rng.sample(GRAPHS, 2)
        recipe = rng.choice(MEASURES)._recipe(GRAPHS)
        if rng.random() < 0.3:
            field = rng.choice(["Height", "Reg", "FeatureScale", "Alpha", "Decay"])
            recipe = Recipe(recipe.spec | {field: rng.choice(NUMBERS + REALS)}, *recipe[1:])
        batch, features = recipe.pack(graphs)
        batch = Batch(*map(spoil, batch.arrays), batch.names)
        features = features if features is None else spoil(features)
        with contextlib.suppress(*REFUSALS):
            embedded = recipe.embed_packed(runner, batch, features)
            embedded.compare(runner, embedded, ""), embedded.median(runner, None), embedded.keys()
            Indexed.of(runner, embedded).search(runner, embedded, rng.randrange(4))
            answered += 1

        rows, cols = rng.randint(1, 5), rng.randint(1, 5)
        M = np.reshape(
            [rng.choice([*REALS[:-2], *[rng.random()] * 20]) for _ in range(rows * cols)],
            (rows, cols),
        )
        a, b = spoil(np.full(rows, 1 / rows)), spoil(np.full(cols, 1 / cols))
        for solve in gm.ot.emd, lambda *p: gm.ot.sinkhorn(*p, rng.choice(REALS), max_iter=500):
            with contextlib.suppress(*REFUSALS):
                result = solve(a, b, spoil(M))
                assert not np.isnan(result.cost)
                assert np.allclose(result.plan.sum(axis=1), a, atol=1e-5 * a.max())
    assert 0 < answered < rounds


def small_calls():
    fitted, search = gm.WWLS().fit(GRAPHS), gm.NearestGraphs().fit(GRAPHS)
    model = gm.GCNClassifier(hidden_sizes=(4,), epochs=1).fit(GRAPHS, CLASSES)
    M = np.random.default_rng(0).random((6, 7))

    def refused():
        with contextlib.suppress(ValueError):
            gm.ot.emd([1], [2], [[0]])
        return 0

    return [
        lambda: fitted.transform(GRAPHS[:1]),
        lambda: search.kneighbors(GRAPHS[1:2]),
        lambda: model.predict_proba(GRAPHS[:2]),
        lambda: fitted.match(*GRAPHS[:2]).plan,
        lambda: gm.ot.emd(None, None, M).plan,
        lambda: gm.ot.sinkhorn(None, None, M, 0.5).plan,
        refused,
    ]


def soak_memory(rounds, rng):
    def resident_after(n):
        for _ in range(n):
            rng.choice(calls)()
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    calls = small_calls()
    start = resident_after(5000)  # Go's heap has reached its working size by then.
    growth = resident_after(rounds) - start
    print(f"{growth / 1e6:.1f} MB")
    assert growth < 20e6


def soak_threads(rounds, rng):
    calls = small_calls()
    expected, order = [call() for call in calls], rng.choices(range(len(calls)), k=rounds)
    with ThreadPoolExecutor(4) as threads:
        for k, result in zip(order, threads.map(lambda k: calls[k](), order), strict=True):
            assert_array_equal(result, expected[k])


def soak_interrupts(rounds, rng):
    measure, model = gm.WWLS(progress=False), gm.WGDLClassifier(hidden_sizes=(8,), random_state=0)
    calls = [
        *small_calls(),
        *(lambda m=m: m.kernel(GRAPHS[:15]) for m in MEASURES),
        lambda: np.array(measure.distances(GRAPHS * 5, out="D.npy")),
        lambda: clone(model).set_params(epochs=2).fit(GRAPHS, CLASSES).transform(GRAPHS),
    ]
    expected, armed = [call() for call in calls], []

    def interrupt(*_):
        if armed:
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, interrupt)
    for _ in range(rounds):
        k = rng.randrange(len(calls))
        try:
            armed.append(True)
            signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 3e-3), 0.2)
            while True:
                calls[k]()
        except KeyboardInterrupt:
            armed.clear()
        signal.setitimer(signal.ITIMER_REAL, 0)
        assert_array_equal(calls[k](), expected[k])


def total():
    return gm.WWLS().distances(GRAPHS).sum()


def soak_forks(rounds, rng):
    expected, stop = total(), threading.Event()

    def keep_busy():
        while not stop.is_set():
            assert total() == expected

    with ThreadPoolExecutor(2) as threads:
        busy = [threads.submit(keep_busy) for _ in range(2)]
        try:
            for _ in range(rounds):
                time.sleep(rng.uniform(0, 0.005))
                with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
                    assert child.submit(total).result(60) == expected
        finally:
            stop.set()
    assert [thread.result() for thread in busy] == [None, None]


def fill_memory(rounds, rng):
    """Grow each job until it is refused. In a container with little memory, none may be killed."""

    def many(n):
        return rng.choices(GRAPHS, k=n)

    def giants(n):
        features = np.arange(n) % 7
        return [gm.Graph([(0, 1)], np.arange(n) % k, features=features) for k in (2, 3)]

    quick = gm.WLSubtree(1)
    for job in (
        lambda n: quick.kernel(many(2 * n), dtype=np.float32),
        lambda n: gm.WWLS(4, gamma=1).fit(many(100 * n)),
        lambda n: gm.NearestGraphs().fit(many(n)).radius_neighbors_graph(radius=1e9),
        lambda n: gm.WWLS().match(*giants(n)),
        lambda n: gm.RandomWalk(use_labels=True).kernel(giants(n)),
        lambda n: gm.ot.emd(None, None, np.ones((n, n))),
        lambda n: gm.ot.sinkhorn(None, None, np.ones((n, n)), 1),
        lambda n: gm.WGDLClassifier(epochs=1).fit(giants(n // 4), [0, 1]),
        lambda n: gm.Nystroem(quick, n).fit(many(n)),
        lambda n: gm.evaluate(quick, many(n), np.arange(n) % 2, {}, 1, folds=2),
    ):
        try:
            for k in range(rounds):
                job(int(1000 * rng.uniform(1, 1.2) * 1.2**k))
        except MemoryError as refusal:
            print(refusal)


def main(name, rounds, seed=0):
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        globals()[name](int(rounds), random.Random(int(seed)))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""WGDL in batched PyTorch, with graphmover's default model and as little waste as we could find.

The encoder runs on unpadded nodes with a sparse adjacency. Transport pads graphs of like size
together, multiplies instead of taking logarithms, and solves each pair of keys once.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

import graphmover as gm

warnings.filterwarnings("ignore", "Sparse")


class Sample(NamedTuple):
    """A graph, converted before any timing."""

    aggregated_input: Tensor
    row_sizes: NDArray[np.int64]
    neighbours: NDArray[np.int64]


class SymmetricProduct(torch.autograd.Function):
    """A sparse product whose backward pass needs no transposition."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, x: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix @ x

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix @ gradient


class TorchWGDL:
    """Starts from a graphmover classifier's parameters."""

    def __init__(self, classifier: gm.WGDLClassifier) -> None:
        self.settings, self.model = classifier, classifier._model
        arrays = {k: torch.tensor(v) for k, v in self.model.arrays.items() if "adam" not in k}
        self.known_keys: Tensor | None = None  # Kept between predictions, as ours are.
        self.p, self.scale = arrays, self.model.design["AdjacencyScale"]
        self.encoder, self.follower = (
            [arrays[f"{prefix}.{depth}.weight"] for depth in range(3)]
            for prefix in ("encoder", "keys.encoder")
        )
        weights = self.encoder + [
            v for k, v in arrays.items() if k.startswith(("head.0", "head.1"))
        ]
        keys = [arrays["keys.features"], arrays["keys.adjacency"]]
        self.trained = [tensor.requires_grad_() for tensor in weights + keys]
        groups = [{"params": weights, "weight_decay": classifier.weight_decay}, {"params": keys}]
        self.optimiser = torch.optim.Adam(groups, lr=classifier.learning_rate, fused=True)

    def convert(self, graph: gm.Graph) -> Sample:
        n = graph.n_nodes
        arcs = sparse.csr_matrix((np.ones(graph.n_edges), tuple(graph.edges.T)), shape=(n, n))
        matrix = (arcs + arcs.T + sparse.identity(n)).tocsr()
        one_hot = np.eye(self.model.inputs.width)[self.model.inputs.encode([graph])[4]]
        aggregated = torch.tensor(self.scale * (matrix @ one_hot), dtype=torch.float32)
        return Sample(aggregated, np.diff(matrix.indptr), matrix.indices.astype(np.int64))

    def encode_graphs(self, samples: Sequence[Sample]) -> Sequence[Tensor]:
        sizes = [len(sample.row_sizes) for sample in samples]
        starts = np.cumsum([0, *sizes])
        columns = np.concatenate([s.neighbours + k for s, k in zip(samples, starts, strict=False)])
        rows = np.cumsum(np.concatenate([[0], *(sample.row_sizes for sample in samples)]))
        matrix = torch.sparse_csr_tensor(
            torch.from_numpy(rows),
            torch.from_numpy(columns),
            torch.full([len(columns)], self.scale),
            size=(starts[-1], starts[-1]),
        )
        x = (torch.cat([sample.aggregated_input for sample in samples]) @ self.encoder[0]).relu_()
        for weight in self.encoder[1:]:
            x = SymmetricProduct.apply(matrix, x @ weight).relu_()
        return list(bounded(x).split(sizes))

    def encode_keys(self) -> Tensor:
        triangles, n = self.p["keys.adjacency"], self.model.design["Dictionary"]["KeyNodes"]
        upper = torch.zeros(len(triangles), n, n)
        upper[(slice(None), *torch.triu_indices(n, n, 1))] = triangles
        matrix = self.scale * (upper + upper.mT + torch.eye(n))
        x = (matrix @ self.p["keys.features"].view(len(upper), n, -1) @ self.follower[0]).relu_()
        for weight in self.follower[1:]:
            x = (matrix @ (x @ weight)).relu_()
        return bounded(x)

    def sinkhorn(self, costs: Tensor, a: Tensor) -> Tensor:
        """Solve a stack of problems whose rows have the weights a, of shape (problems, n, 1)."""
        kernel = (-self.settings.lam * (costs - costs.detach().amin(1, keepdim=True))).exp()
        u, transposed, b = a.mT, kernel.mT, 1 / costs.shape[2]
        for _ in range(self.settings.sinkhorn_iterations):
            v = b / (u @ kernel + 1e-30)
            u = a.mT / (v @ transposed + 1e-30)
        return (u @ (kernel * costs) @ v.mT).flatten()

    def distances(self, clouds: Sequence[Tensor], keys: Tensor) -> Tensor:
        order = sorted(range(len(clouds)), key=lambda k: -len(clouds[k]))
        groups: list[list[Tensor]] = []
        for k in order:
            if not groups or len(clouds[k]) < 0.6 * len(groups[-1][0]):
                groups.append([])
            groups[-1].append(clouds[k])
        results = []
        for group in groups:
            points = pad_sequence(group, batch_first=True)
            a = pad_sequence([torch.full([len(x), 1], 1 / len(x)) for x in group], batch_first=True)
            costs = squared_distances(points[:, None], keys[None]).flatten(0, 1)
            results.append(self.sinkhorn(costs, a.repeat_interleave(len(keys), 0)))
        return torch.cat(results).view(len(clouds), -1)[np.argsort(order)]

    def discriminant(self, keys: Tensor) -> Tensor:
        n, per_class = len(keys), self.settings.keys_per_class
        i, j = torch.triu_indices(n, n, 1)
        uniform = torch.full([len(i), keys.shape[1], 1], 1 / keys.shape[1])
        upper = torch.zeros(n, n)
        upper[i, j] = self.sinkhorn(squared_distances(keys[i], keys[j]), uniform)
        blocks = (upper + upper.T + 1e9 * torch.eye(n)).view(
            -1, per_class, n // per_class, per_class
        )
        c, d = torch.triu_indices(len(blocks), len(blocks))
        costs = self.sinkhorn(blocks[c, :, d], torch.full([len(c), per_class, 1], 1 / per_class))
        return costs[c != d].sum() / costs.sum()

    def logits(self, samples: Sequence[Sample], keys: Tensor, training: bool) -> Tensor:
        p, z = self.p, self.distances(self.encode_graphs(samples), keys)
        z = z - z.mean(1, keepdim=True)
        z = F.batch_norm(z, p["head.mean"][0], p["head.variance"][0], training=training, eps=1e-8)
        hidden = torch.addmm(p["head.0.bias"], z, p["head.0.weight"]).relu_()
        return torch.addmm(p["head.1.bias"], hidden, p["head.1.weight"])

    def loss(self, samples: Sequence[Sample], y: Tensor) -> Tensor:
        keys = self.encode_keys()
        cross_entropy = F.cross_entropy(self.logits(samples, keys, training=True), y)
        return cross_entropy - self.settings.beta * self.discriminant(keys)

    def epoch(self, samples: Sequence[Sample], y: Tensor) -> Tensor:
        self.known_keys = None
        steps = -(-len(samples) // self.settings.batch_size)
        for batch in torch.randperm(len(samples)).tensor_split(steps):
            self.optimiser.zero_grad()
            loss = self.loss([samples[k] for k in batch.tolist()], y[batch])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.trained, 5.0, foreach=True)
            self.optimiser.step()
            with torch.no_grad():
                torch._foreach_lerp_(self.follower, self.encoder, 1 - self.settings.momentum)
                self.p["keys.features"].clamp_(0, 1)
                self.p["keys.adjacency"].clamp_(0, 1)
        return loss

    def predict_proba(self, samples: Sequence[Sample]) -> Tensor:
        keys = self.known_keys = self.encode_keys() if self.known_keys is None else self.known_keys
        order = np.argsort([len(s.row_sizes) for s in samples])
        batches = np.array_split(order, -(-len(samples) // 64))
        logits = [self.logits([samples[k] for k in batch], keys, False) for batch in batches]
        return torch.cat(logits)[np.argsort(order)].softmax(1)


def squared_distances(x: Tensor, y: Tensor) -> Tensor:
    products = torch.einsum("...nd,...md->...nm", -2 * x, y)
    return products + x.square().sum(-1)[..., None] + y.square().sum(-1)[..., None, :]


def bounded(x: Tensor) -> Tensor:
    return x * (1 + x.square().sum(-1, keepdim=True)).rsqrt()

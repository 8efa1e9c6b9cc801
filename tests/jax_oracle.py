"""The networks as the papers write them: node by node, in logarithms and float64, for autograd."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import oracles
from jax.scipy.special import logsumexp

jax.config.update("jax_enable_x64", True)


def node_inputs(graphs):
    labels = sorted({label for graph in graphs for label in graph.labels})
    inputs = [np.equal.outer(graph.labels, labels).astype(float) for graph in graphs]
    if graphs[0].features is None:
        return inputs
    every = np.concatenate([graph.features for graph in graphs])
    scaled = [(graph.features - every.mean(0)) / every.std(0) for graph in graphs]
    return [np.hstack(parts) for parts in zip(inputs, scaled, strict=True)]


def loss_and_gradients(model, arrays, graphs, y, weights):
    """``model`` supplies only its constructor's parameters."""
    kind, matrices, inputs = (
        type(model).__name__,
        list(map(oracles.adjacency, graphs)),
        node_inputs(graphs),
    )
    row_sums = 1 + np.concatenate([matrix.sum(1) for matrix in matrices])
    scale = 1 / row_sums.mean() if model.scale_adjacency else 1

    def activate(x):
        return jnp.where(x > 0, x, {"relu": 0, "leaky_relu": 0.01}[model.activation] * x)

    def linear(p, name, x):
        return x @ p[f"{name}.weight"] + p.get(f"{name}.bias", 0)

    def encode(p, prefix, adjacency, x):
        for depth in range(len(model.hidden_sizes)):
            x = activate(linear(p, f"{prefix}.{depth}", scale * (adjacency @ x + x)))
            if kind == "GINClassifier":
                x = activate(linear(p, f"{prefix}.{depth}.outer", x))
        if getattr(model, "bound_points", False):
            x /= jnp.sqrt(1 + (x * x).sum(-1, keepdims=True))
        return x

    def transport(M, allowed=True):
        logits = jnp.where(allowed, -model.lam * M, -1e30)

        def iterate(f, _):
            g = -jnp.log(M.shape[1]) - logsumexp(logits + f[:, None], axis=0)
            f = -jnp.log(M.shape[0]) - logsumexp(logits + g, axis=1)
            return f, g

        f, gs = jax.lax.scan(iterate, jnp.zeros(len(M)), length=model.sinkhorn_iterations)
        return (jnp.exp(logits + f[:, None] + gs[-1]) * M).sum()

    def to_keys(x, keys):
        return jax.vmap(lambda key: transport(((x[:, None] - key) ** 2).sum(2)))(keys)

    def encode_keys(p):
        features = p["keys.features"].reshape(len(p["keys.adjacency"]), -1, inputs[0].shape[1])
        n = features.shape[1]
        i, j = np.triu_indices(n, 1)
        upper = jnp.zeros((len(features), n, n)).at[:, i, j].set(p["keys.adjacency"])
        return encode(p, "keys.encoder", upper + upper.mT, features)

    def reward(keys):
        W = jax.vmap(lambda key: to_keys(key, keys))(keys)
        W, n = jnp.triu(W) + jnp.triu(W, 1).T, model.keys_per_class
        classes = [slice(first, first + n) for first in range(0, len(W), n)]
        pairs = True if model.wd_loss == "paper" else ~np.eye(n, dtype=bool)
        between = sum(transport(W[c, d]) for c, d in itertools.combinations(classes, 2))
        ratio = between / sum(transport(W[c, c], pairs) for c in classes)
        return ratio if model.wd_loss == "paper" else ratio / (1 + ratio)

    def loss(p):
        clouds = [encode(p, "encoder", A, x) for A, x in zip(matrices, inputs, strict=True)]
        penalty = 0
        if kind == "WGDLClassifier":
            keys = encode_keys(p)
            z = jnp.stack([to_keys(cloud, keys) for cloud in clouds])
            z -= z.mean(1, keepdims=True) * model.standardize
            penalty = -model.beta * reward(keys)
        else:
            z = jnp.stack([x.sum(0) if kind == "GINClassifier" else x.mean(0) for x in clouds])
        if model.standardize:
            z = (z - z.mean(0)) / jnp.sqrt(z.var(0) + 1e-8)
        logits = linear(p, "head.1", activate(linear(p, "head.0", z)))
        losses = -jax.nn.log_softmax(logits)[np.arange(len(y)), y]
        return jnp.average(losses, weights=weights) + penalty

    parameters = {name: jnp.asarray(array, float) for name, array in arrays.items()}
    return jax.jit(jax.value_and_grad(loss))(parameters)

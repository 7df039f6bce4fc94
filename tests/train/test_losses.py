"""Equations 1 to 7 against loops that follow the paper's notation."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from ceil.base.settings import CDCCSettings
from ceil.train import cdcc, losses, sccl


def cos(a, b):
    return float(a @ b / (a.norm() * b.norm()))


def naive_contrast(first, second, tau):
    views = [view for pair in zip(first, second, strict=True) for view in pair]

    def pair_loss(i, j):
        others = sum(math.exp(cos(views[i], h) / tau) for k, h in enumerate(views) if k != i)
        return -math.log(math.exp(cos(views[i], views[j]) / tau) / others)

    both = (pair_loss(2 * k, 2 * k + 1) + pair_loss(2 * k + 1, 2 * k) for k in range(len(first)))
    return sum(both) / len(views)


def naive_soft(vectors, centres, alpha):
    kernel = np.array(
        [
            [(1 + float((h - mu).norm()) ** 2 / alpha) ** (-(alpha + 1) / 2) for mu in centres]
            for h in vectors
        ]
    )
    return kernel / kernel.sum(axis=1, keepdims=True)


def naive_divergence(soft):
    total, frequency = 0.0, soft.sum(axis=0)
    for q in soft:
        p = q**2 / frequency / sum(q**2 / frequency)
        total += sum(p * np.log(p / q))
    return total


def naive_category(vectors, soft, theta):
    means = []
    for cluster in set(soft.argmax(axis=1)):
        members = vectors[soft.argmax(axis=1) == cluster]
        if close := [h for h in members if cos(h, members.mean(dim=0)) >= theta]:
            means.append(sum(close) / len(close))
    return math.exp(np.mean([cos(a, b) for a, b in itertools.combinations(means, 2)]))


@pytest.mark.parametrize("seed", range(5))
def test_each_equation_equals_its_naive_version(seed):
    torch.manual_seed(seed)
    vectors, first, second = torch.randn(3, 12, 5, dtype=torch.float64)
    centres, alpha = vectors[:4] / 2, 0.5 + seed
    soft, expected = (
        losses.soft_assignment(vectors, centres, alpha),
        naive_soft(vectors, centres, alpha),
    )
    contrast, divergence = naive_contrast(first, second, 0.3), naive_divergence(expected)
    category = naive_category(vectors, expected, 0.6)

    assert losses.contrastive_loss(first, second, 0.3).item() == pytest.approx(contrast)
    np.testing.assert_allclose(soft, expected)
    assert losses.cluster_loss(soft).item() == pytest.approx(divergence)
    assert cdcc.category_loss(vectors, soft, 0.6, 0).item() == pytest.approx(category)

    paper = CDCCSettings(
        temperature=0.3, theta=0.6, cluster_weight=2, category_weight=1, reduction="sum"
    )
    batch = vectors, first, second, soft
    assert cdcc.objective(paper)(*batch).item() == pytest.approx(
        contrast + 2 * divergence + category
    )
    released = sccl.objective(replace(paper, reduction="mean", contrast_weight=10))
    assert released(*batch).item() == pytest.approx(10 * contrast + 2 * divergence / 12)


def test_sharpness_multiplies_the_squared_distances():
    # They are 0 and 2, so at α = 1 the kernels are 1 and 1 / (1 + 4 · 2).
    soft = losses.soft_assignment(torch.eye(2)[:1], torch.eye(2), 1, 4)
    np.testing.assert_allclose(soft, [[0.9, 0.1]], rtol=1e-6)


def test_the_target_is_hand_worked_and_takes_no_gradient():
    soft = torch.tensor([[0.8, 0.2], [0.4, 0.6]], requires_grad=True)
    # f = (1.2, 0.8), so the rows go as (8/15, 1/20) and (2/15, 9/20).
    target = losses.target_distribution(soft)
    np.testing.assert_allclose(target, [[32 / 35, 3 / 35], [8 / 35, 27 / 35]], rtol=1e-6)
    assert not target.requires_grad


def test_the_category_loss_is_defined_for_two_clusters_and_absent_for_one():
    vectors = torch.tensor([[1.0, 0.0], [0.6, 0.8]])
    assert cdcc.category_loss(vectors, torch.eye(2), 0.7, 0) == pytest.approx(math.exp(0.6))
    assert cdcc.category_loss(vectors, torch.eye(2)[[0, 0]], 0.7, 0) == 0


def test_a_quantile_in_place_of_theta_leaves_out_the_stray():
    vectors = torch.tensor([[1.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])
    soft = torch.eye(2)[[0, 0, 0, 1]]
    assert cdcc.category_loss(vectors, soft, None, 0.25) == pytest.approx(math.exp(0))

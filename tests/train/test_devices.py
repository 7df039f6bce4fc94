"""Choosing a device, and what holds on CUDA. `make gpu-check` runs this file on a GPU."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch

from ceil.base import runtime
from ceil.base.errors import CeilError, CeilWarning
from ceil.base.settings import ComputeSettings
from ceil.base.validation import parse_settings
from ceil.cluster import Task
from ceil.cluster.methods import METHODS
from ceil.encoding import devices
from ceil.encoding.devices import pick_device
from ceil.train.loop import run_loop

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
DEPTHS = ["stream", "top", "all"]


@pytest.fixture
def machine(monkeypatch):
    """Pretends to have a driver, a GPU that torch lists but has no kernels for, or Apple's GPU."""

    def no_kernels(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice.")

    def pretend(driver=False, listed=False, mps=False):
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(runtime, "has_nvidia", lambda: driver)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: listed)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setattr(torch, "ones", no_kernels)
        monkeypatch.setattr(devices, "_cuda_fault", devices._cuda_fault.__wrapped__)

    return pretend


@pytest.mark.parametrize(
    ("listed", "cause"), [(True, r"no kernel image is available\)"), (False, "finds no GPU")]
)
def test_a_gpu_that_torch_cannot_use_is_left_aloud_or_refused_by_name(machine, listed, cause):
    machine(driver=True, listed=listed)
    with pytest.warns(CeilWarning, match=f"{cause}.*runs on the CPU"):
        assert pick_device(ComputeSettings()).type == "cpu"
    with pytest.raises(CeilError, match=f"set to cuda.*{cause}"):
        pick_device(ComputeSettings("cuda"))


@pytest.mark.parametrize("hidden", [False, True])
def test_with_no_gpu_or_a_hidden_one_auto_says_nothing(machine, monkeypatch, hidden):
    machine(driver=hidden)
    if hidden:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with warnings.catch_warnings(action="error"):
        assert pick_device(ComputeSettings()).type == "cpu"


def test_apples_gpu_is_taken_by_name_only(machine):
    machine(mps=True)
    assert pick_device(ComputeSettings()).type == "cpu"
    assert pick_device(ComputeSettings("mps")).type == "mps"


def tuned_weights(state):
    """After two short iterations of CDCC_CEIL."""
    settings = parse_settings({"cdcc": {"steps": 2}, "classify": {"steps": 2}})
    task = Task(tiny.TEXTS, state.embed(), np.ones(len(tiny.TEXTS)), 3, 0, encoder=state)
    return list(run_loop(task, METHODS["CDCC_CEIL"], settings, 1))[-1].step.weights


def generator_states():
    states = [torch.get_rng_state(), *torch.cuda.get_rng_state_all()]
    return [state.tolist() for state in states], np.random.get_state()[1].tolist()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("depth", ["stream", "all"])
def test_the_callers_random_generators_stay_as_they_were(encoder_for, tmp_path, depth, device):
    model = tiny.save_model(tmp_path, head=False)  # Loading draws a head for it.
    before = generator_states()
    tuned_weights(encoder_for(model=model, depth=depth, device=device))
    assert generator_states() == before


@needs_cuda
@pytest.mark.parametrize("depth", DEPTHS)
def test_cudas_deterministic_mode_repeats_a_run_and_is_turned_off_again(encoder_for, depth):
    state = encoder_for(depth=depth, device="cuda")
    state = replace(state, compute=replace(state.compute, deterministic=True))
    np.testing.assert_equal(tuned_weights(state), tuned_weights(state))
    assert not torch.are_deterministic_algorithms_enabled()


@needs_cuda
@pytest.mark.parametrize("family", tiny.FAMILIES)
@pytest.mark.parametrize("depth", DEPTHS)
def test_cuda_has_the_cpus_vectors_and_gradients(encoder_for, tmp_path, depth, family):
    state = encoder_for(model=tiny.save_model(tmp_path, family), depth=depth)
    found = {}
    for device in ("cpu", "cuda"):
        encoder = replace(state, compute=ComputeSettings(device, mixed_precision=False)).open()
        vectors = encoder(np.arange(len(tiny.TEXTS)))[0]
        vectors[:, 0].sum().backward()
        found[device] = [vectors, *(each.grad for each in encoder.parameters())]
    torch.testing.assert_close(*found.values(), atol=1e-3, rtol=1e-3, check_device=False)

"""Detect what a user has changed in a module, and save and load the weights of a module that was changed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor, nn

from legal_nlp.errors import UserError

Layout = list[tuple[str, type[nn.Module]]]
_COMPILED = "_orig_mod"  # the attribute under which torch.compile's wrapper keeps its module
_HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
_GLOBAL_HOOKS = tuple(f"_global{name}" for name in _HOOKS)
# transformers leaves these hooks behind after `output_hidden_states=True`. They change no output.
_RECORDING_HOOKS = "transformers.utils.output_capturing"


class WeightMismatchError(UserError):
    """A module has other weights than those that it was asked to load."""


def layout_of(module: nn.Module) -> Layout:
    """Return the path and the class of the module and of each of its submodules."""
    return [(path, type(child)) for path, child in module.named_modules()]


def layout_difference(layout: Layout, expected: Layout) -> str | None:
    """Describe the first submodule that was added, removed or replaced, or return None if there is none."""
    if layout == expected:
        return None
    classes, expected_classes = dict(layout), dict(expected)
    for path, module_class in layout:
        if path not in expected_classes:
            return f"{path} was added"
        if module_class is not expected_classes[path]:
            return f"{path} was replaced by a {module_class.__name__}"
    removed = [path for path in expected_classes if path not in classes]
    if removed:
        return f"{removed[0]} was removed"
    return next(f"{ours[0]} was moved" for ours, theirs in zip_longest(layout, expected) if ours != theirs)


@cache
def _is_library_code(function: Callable[..., Any]) -> bool:
    # `__module__` would not do, since functools.wraps copies it to a user's wrapper.
    return (
        getattr(function, "__globals__", {}).get("__name__", "").startswith(("torch.", "transformers.", "legal_nlp."))
    )


def _interception(module: nn.Module) -> str | None:
    """Describe what runs around or instead of this one module's own `forward`."""
    attributes = vars(module)
    for kind in _HOOKS:
        for hook in attributes[kind].values():
            if getattr(hook, "__module__", None) != _RECORDING_HOOKS:
                return "has a hook"
    if "forward" in attributes or not _is_library_code(type(module).forward):
        return "has a custom forward method"
    if attributes.get("_compiled_call_impl") is not None:
        return "is compiled"
    if attributes.get("gradient_checkpointing"):
        return "uses activation checkpointing"
    return None


def find_modification(module: nn.Module, expected: Layout) -> str | None:
    """Describe the first way in which calling the module may differ from the libraries' code, or return None.

    It is cheap enough to call before every forward pass. Hooks on tensors do not count, since they run on any path.
    """
    if any(getattr(nn.modules.module, name) for name in _GLOBAL_HOOKS):
        return "a hook is registered for all modules"
    layout = []
    for path, child in module.named_modules():
        layout.append((path, type(child)))
        interception = _interception(child)
        if interception:
            return layout_difference(layout, expected[: len(layout)]) or f"{path or 'the encoder'} {interception}"
    return layout_difference(layout, expected)


def unwrap_compiled(module: Any) -> Any:
    """Return the module inside a `torch.compile` wrapper, or the module itself."""
    return getattr(module, "_modules", {}).get(_COMPILED, module)


@contextmanager
def uncompiled(module: nn.Module) -> Iterator[None]:
    """Take the `torch.compile` wrappers off all submodules within the block, so that their weights have plain names."""
    wrapped = [
        (parent, name, child)
        for parent in module.modules()
        for name, child in parent._modules.items()
        if unwrap_compiled(child) is not child
    ]
    for parent, name, child in wrapped:
        parent._modules[name] = unwrap_compiled(child)
    try:
        yield
    finally:
        for parent, name, child in wrapped:
            parent._modules[name] = child


def check_same_modules(module: nn.Module, expected: Any) -> None:
    """Raise WeightMismatchError if the two have different submodules. Compiling a part changes nothing."""
    with uncompiled(module), uncompiled(expected):
        # By name, since torch makes a new class for each module that it parametrizes.
        ours, theirs = ({(path, kind.__name__) for path, kind in layout_of(root)} for root in (module, expected))
    if ours != theirs:
        raise WeightMismatchError(_listed("Modules that differ", sorted({path for path, _ in ours ^ theirs})))


def write_weights(weights: Mapping[str, Tensor], file: Path) -> None:
    """Write a safetensors file. Tied weights are stored once for each name, since the format has no ties."""
    tensors, storages = {}, set()
    for name, weight in weights.items():
        tensor = weight.detach().cpu().contiguous()
        storage = tensor.untyped_storage().data_ptr()
        tensors[name] = tensor.clone() if storage in storages else tensor
        storages.add(storage)
    safetensors.torch.save_file(tensors, file, {"format": "pt"})
    file.chmod(file.parent.stat().st_mode & 0o666)  # safetensors writes for the owner alone


def _listed(label: str, names: list[str], most: int = 4) -> str:
    more = f", and {len(names) - most} more" if len(names) > most else ""
    return f"{label}: {', '.join(names[:most])}{more}"


def load_weights(module: nn.Module, weights: Mapping[str, Tensor], strict: bool = True) -> None:
    """Load a state dict, whichever parts were compiled when it was saved or are compiled now.

    Raises WeightMismatchError with the keys that differ.
    """
    module = unwrap_compiled(module)
    weights = {name.replace(f"{_COMPILED}.", ""): weight for name, weight in weights.items()}
    with uncompiled(module):
        try:
            missing, unexpected = module.load_state_dict(weights, strict=False)
        except RuntimeError as error:  # torch has a line for each weight of another shape
            raise WeightMismatchError("\n".join(line.strip() for line in str(error).splitlines()[1:5])) from error
    differences = {"Missing weights": missing, "Unexpected weights": unexpected}
    if strict and (missing or unexpected):
        raise WeightMismatchError("\n".join(_listed(label, names) for label, names in differences.items() if names))

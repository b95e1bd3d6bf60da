"""The config's `optimizer` and `schedule`, which name torch's classes, as one `Optimization`."""

from typing import Any

from legal_nlp.errors import UserError, unknown
from legal_nlp.nn.optimization import ADAMW, Optimization
from legal_nlp.training.recipe import ObjectConfig

_OURS = ("lr", "head_lr_scale", "weight_decay", "warmup", "layer_decay")  # they stand beside the class's own keys


def _class_and_arguments(role: str, node: ObjectConfig, beside: tuple[str, ...] = ()) -> dict[str, Any]:
    if len(node.targets) > 1:
        raise UserError(f"{node.key} takes plain values, and no {node.targets[1]}. Put that in a class of your own.")
    try:
        arguments = node.class_info.check(node.key, node.arguments)
    except UserError:
        known = [*beside, *list(node.class_info.parameters)[1:]]
        for name in node.arguments.keys() - known:
            raise unknown(f"{node.key} key", name, set(known)) from None
        raise
    return {role: node.target} | ({f"{role}_arguments": arguments} if arguments else {})


def optimization_of(optimizer: ObjectConfig, schedule: ObjectConfig | None, endless: bool) -> ObjectConfig:
    """The default pair imports no torch. `optimizer` may also name an Optimization itself."""
    own, chosen = optimizer.without(*_OURS), dict[str, Any]()
    if own.target != ADAMW and "build" in own.class_info.attributes:
        joined = optimizer
    else:
        shared = {name: value for name, value in optimizer.arguments.items() if name in _OURS}
        joined = ObjectConfig(optimizer.key, f"{Optimization.__module__}.{Optimization.__name__}", shared)
        if own.target != ADAMW or own.arguments:
            chosen |= _class_and_arguments("optimizer", own, _OURS)
    if schedule:
        chosen |= _class_and_arguments("schedule", schedule)
    if not chosen:
        return joined
    joined = joined.with_arguments(**chosen)
    joined.class_info.check(joined.key, joined.arguments)
    joined.build().try_out(decay=not endless)
    return joined


def classes_of(optimization: ObjectConfig) -> list[ObjectConfig]:
    """Those that it names, whose code a fit runs."""
    named = {role: optimization.arguments.get(role) for role in ("optimizer", "schedule")}
    return [ObjectConfig(role, path, {}) for role, path in named.items() if isinstance(path, str)]

"""Step 1: reads the split's code for lines that assign rows with no regard to the group."""

import ast
from collections.abc import Iterator
from pathlib import Path

from validation_assets.capabilities.gate.observations import Indicator, Inspection
from validation_assets.capabilities.gate.steps.definition import Definition, Function

_BY_ROW = {"KFold", "StratifiedKFold", "RepeatedKFold", "RepeatedStratifiedKFold", "ShuffleSplit"}
_BY_ROW |= {"StratifiedShuffleSplit", "train_test_split", "random_split", "randomSplit"}
_AT_RANDOM = {
    "sample",
    "shuffle",
    "permutation",
    "permuted",
    "choice",
    "randperm",
    "random",
    "rand",
    "uniform",
}
_BY_GROUP = {"GroupKFold", "GroupShuffleSplit", "StratifiedGroupKFold", "LeaveOneGroupOut", "LeavePGroupsOut"}


def inspect_code(folder: Path, definition: Definition, key: str) -> tuple[Inspection, list[Indicator]]:
    """Covers the function and those in its file that it uses. `key` is the group column, or else the time."""
    file = definition.file.as_posix()
    try:
        module = ast.parse((folder / definition.file).read_bytes())
    except (OSError, SyntaxError, ValueError) as error:
        return Inspection(file=file, problem=f"{file} cannot be parsed: {error}."), []
    start = definition.node_in(module)
    scopes = _reachable(module, start) if start else [module]
    nodes = list(dict.fromkeys(node for scope in scopes for node in ast.walk(scope)))
    keyed = _names_that_hold(key, [*module.body, *nodes])
    risks = list(_risky_calls(nodes, _aliases(module), key, keyed))
    if start and not risks and not any(_mentions(scope, key, keyed) for scope in scopes):
        risks = [(start.lineno, f"def {start.name}", f'Nothing in the function mentions "{key}".')]
    found = [
        Indicator(file=file, line=line, code=code[:200], risk=risk) for line, code, risk in sorted(risks)
    ]
    return Inspection(file=file), found


def _reachable(module: ast.Module, start: Function) -> list[ast.AST]:
    defined = {node.name: node for node in ast.walk(module) if isinstance(node, Function | ast.ClassDef)}
    scopes: list[ast.AST] = [start]
    for scope in scopes:
        used = (defined.get(_last_name(node)) for node in ast.walk(scope) if isinstance(node, ast.Name))
        scopes += [node for node in dict.fromkeys(used) if node and node not in scopes]
    return scopes


def _risky_calls(
    nodes: list[ast.AST], aliases: dict[str, str], key: str, keyed: set[str]
) -> Iterator[tuple[int, str, str]]:
    calls = [
        (aliases.get(_last_name(node.func), _last_name(node.func)), node)
        for node in nodes
        if isinstance(node, ast.Call)
    ]
    splits = [call for name, call in calls if name == "split" and (call.args or call.keywords)]
    split_by_key = any(_mentions(call, key, keyed) for call in splits)
    for name, call in calls:
        # Balancing the sides by a column does not keep its values apart.
        parts = [call.func, *call.args, *(each.value for each in call.keywords if each.arg != "stratify")]
        if any(_mentions(part, key, keyed) for part in parts):
            continue
        if name in _BY_ROW | _AT_RANDOM:
            yield call.lineno, ast.unparse(call), f'{name} seems to assign rows with no regard to "{key}".'
        elif name in _BY_GROUP and not split_by_key:
            yield call.lineno, ast.unparse(call), f'{name} does not seem to be given "{key}" as its groups.'


def _names_that_hold(key: str, nodes: list[ast.AST]) -> set[str]:
    """Variables that are computed from the key, however indirectly."""
    bindings: list[tuple[ast.AST, ast.AST]] = []
    for node in nodes:
        if isinstance(node, ast.Assign):
            bindings += [(target, node.value) for target in node.targets]
        elif isinstance(node, ast.AnnAssign) and node.value:
            bindings.append((node.target, node.value))
        elif isinstance(node, ast.For):
            bindings.append((node.target, node.iter))
        elif isinstance(node, ast.arguments):
            bindings += zip(reversed(node.args), reversed(node.defaults), strict=False)
            bindings += [
                (arg, value) for arg, value in zip(node.kwonlyargs, node.kw_defaults, strict=True) if value
            ]
    names: set[str] = set()
    while True:
        targets = [target for target, value in bindings if _mentions(value, key, names)]
        if (found := {_last_name(target) for target in targets} - {""}) <= names:
            return names
        names |= found


def _mentions(scope: ast.AST, key: str, names: set[str]) -> bool:
    return any(
        node.value == key if isinstance(node, ast.Constant) else _last_name(node) in (key, *names)
        for node in ast.walk(scope)
    )


def _aliases(module: ast.Module) -> dict[str, str]:
    return {
        node.asname: node.name for node in ast.walk(module) if isinstance(node, ast.alias) and node.asname
    }


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "arg", None) or "")

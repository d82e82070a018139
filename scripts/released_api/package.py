"""The public names of the Python package, read from its stubs and source without importing it.

Everything is written as a call: an attribute is a `.get()` and perhaps a `.set()`, and a dataclass has an `__init__`.
"""

import ast
from collections.abc import Iterator
from pathlib import Path


class PythonApi:
    def __init__(self, tree: Path) -> None:
        folder = tree / "python/earful"
        paths = [*sorted(folder.glob("*.py")), *sorted(folder.glob("*.pyi"))]
        self._modules = {path.stem: ast.parse(path.read_text()).body for path in paths}
        self._sections: dict[str, list[str]] = {}
        for module in self._modules:
            if module == "__init__" or not module.startswith("_"):
                exported = [node.value for _, node in self._find(module, "__all__") if isinstance(node, ast.Assign)]
                names = [name for value in exported for name in ast.literal_eval(value)]
                lines = [line for name in names for line in self._public(module, name)]
                self._sections[f"earful.{module}".removesuffix(".__init__")] = list(dict.fromkeys(lines))

    def sections(self) -> dict[str, list[str]]:
        return self._sections

    def keeps(self, module: str, line: str) -> bool:
        lines = self._sections.get(module, [])
        name, call, _ = line.partition("(")
        rivals = [other for other in lines if call and other.startswith(name + call)]
        return line in lines or any(serves(signature(other), signature(line)) for other in rivals)

    def _find(self, module: str, name: str) -> Iterator[tuple[str, ast.stmt]]:
        """Where a name is defined, through any imports within the package."""
        body = self._modules.get(module, [])
        for node in [*body, *(inner for outer in body if isinstance(outer, ast.If) for inner in outer.body)]:
            if isinstance(node, ast.ImportFrom) and node.level == 1:
                for alias in node.names:
                    if (alias.asname or alias.name) == name:
                        yield from self._find(node.module, alias.name) if node.module else [(module, node)]
            elif defined_name(node) == name:
                yield module, node

    def _public(self, module: str, name: str) -> Iterator[str]:
        for home, node in self._find(module, name):
            if isinstance(node, ast.FunctionDef):
                yield self._call(home, name, node)
            elif isinstance(node, ast.ClassDef):
                yield f"class {name}"
                yield from self._members(home, name, node)
            else:
                yield name

    def _members(self, module: str, name: str, node: ast.ClassDef) -> Iterator[str]:
        for base in map(ast.unparse, node.bases):
            if not base.startswith("_"):
                yield f"{name} is a {base}"
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        fields = ["self"]
        for member in node.body:
            member_name = defined_name(member)
            if isinstance(member, ast.AnnAssign) and member_name == "_":
                fields.append("*")
            elif not member_name or (member_name.startswith("_") and not member_name.endswith("__")):
                continue
            elif isinstance(member, ast.FunctionDef):
                roles = {"property": ".get", f"{member_name}.setter": ".set"}
                role = "".join(roles.get(ast.unparse(decorator), "") for decorator in member.decorator_list)
                yield self._call(module, f"{name}.{member_name}{role}", member)
            elif isinstance(member, ast.AnnAssign):
                kind = self._spelled(module, member.annotation)
                fields.append(f"{member_name}: {kind}" + (f" = {ast.unparse(member.value)}" if member.value else ""))
                yield f"{name}.{member_name}.get(self) -> {kind}"
                if "frozen=True" not in decorators:
                    yield f"{name}.{member_name}.set(self, value: {kind}) -> None"
        if "dataclass" in decorators:
            yield f"{name}.__init__({', '.join(fields)}) -> None"

    def _call(self, module: str, name: str, function: ast.FunctionDef) -> str:
        for argument in ast.walk(function.args):
            if isinstance(argument, ast.arg) and argument.annotation:
                argument.annotation = ast.parse(self._spelled(module, argument.annotation), mode="eval").body
        return f"{name}({ast.unparse(function.args)}) -> {self._spelled(module, function.returns or ast.Name('Any'))}"

    def _spelled(self, module: str, annotation: ast.expr) -> str:
        """With aliases written out, since it is their meaning that is promised."""
        api = self

        class Expand(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> ast.expr:
                for home, found in api._find(module, node.id):
                    if isinstance(found, ast.Assign | ast.AnnAssign) and isinstance(
                        found.value, ast.Subscript | ast.BinOp
                    ):
                        return ast.parse(api._spelled(home, found.value), mode="eval").body
                return node

        return ast.unparse(Expand().visit(ast.parse(ast.unparse(annotation), mode="eval")))


def defined_name(node: ast.stmt) -> str:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return ""


def signature(line: str) -> ast.FunctionDef:
    function = ast.parse(f"def f({line.partition('(')[2]}: ...").body[0]
    assert isinstance(function, ast.FunctionDef)
    return function


def defaults(arguments: ast.arguments) -> dict[str, str]:
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(reversed(positional), reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {argument.arg: ast.unparse(value) for argument, value in pairs if value}


def serves(now: ast.FunctionDef, released: ast.FunctionDef) -> bool:
    """Whether every call of the released function still means the same."""
    new, old = now.args, released.args
    new_order, old_order = ([argument.arg for argument in (*a.posonlyargs, *a.args)] for a in (new, old))
    new_types, old_types = ({p.arg: p.annotation for p in (*a.posonlyargs, *a.args, *a.kwonlyargs)} for a in (new, old))
    return (
        new_order[: len(old_order)] == old_order
        and len(new.posonlyargs) <= len(old.posonlyargs)
        and all(name in new_types and covers(new_types[name], kind) for name, kind in old_types.items())
        and new_types.keys() - old_types.keys() <= defaults(new).keys()
        and defaults(old).items() <= defaults(new).items()
        and bool(new.vararg) >= bool(old.vararg)
        and bool(new.kwarg) >= bool(old.kwarg)
        # A result may gain a Literal's values, as an enum may, but no other type.
        and covers(now.returns, released.returns)
        and all(is_literal(kind) or covers(released.returns, kind) for kind in alternatives(now.returns))
    )


def is_literal(kind: ast.expr) -> bool:
    return isinstance(kind, ast.Subscript) and ast.unparse(kind.value) == "Literal"


def alternatives(kind: ast.expr | None) -> list[ast.expr]:
    if isinstance(kind, ast.BinOp):
        return alternatives(kind.left) + alternatives(kind.right)
    if isinstance(kind, ast.Subscript) and is_literal(kind) and isinstance(kind.slice, ast.Tuple):
        return [ast.Subscript(kind.value, value) for value in kind.slice.elts]
    return [kind or ast.Name("Any")]


def covers(wide: ast.expr | None, narrow: ast.expr | None) -> bool:
    def covers_one(a: ast.expr, b: ast.expr) -> bool:
        if isinstance(a, ast.Subscript) and isinstance(b, ast.Subscript):
            return covers(a.value, b.value) and covers(a.slice, b.slice)
        return ast.unparse(a) == ast.unparse(b)

    return all(any(covers_one(a, b) for a in alternatives(wide)) for b in alternatives(narrow))

"""The declarations of the C++ and C headers, one a line, as libclang reads them."""

import re
import subprocess
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from clang import cindex  # type: ignore[import-untyped]

Cursor = Any
Kind = cindex.CursorKind
Access = cindex.AccessSpecifier

# A declaration's line, followed by every older line that it still serves.
Forms = list[str]


class HeaderApi:
    patterns: tuple[str, ...]
    flags: tuple[str, ...]

    def __init__(self, tree: Path) -> None:
        paths = sorted(path for pattern in self.patterns for path in tree.glob(pattern))
        self._paths = {path.as_posix().rpartition("/include/")[2]: path for path in paths}
        folders = {str(path)[: -len(name)] for name, path in self._paths.items()}
        # libclang comes without the compiler's own headers, such as stddef.h.
        builtin = subprocess.check_output(["c++", "-print-file-name=include"], text=True).strip()
        unit = cindex.Index.create().parse(
            "all",
            [*self.flags, "-isystem", builtin, *(f"-I{folder}" for folder in folders)],
            [("all", "".join(f'#include "{name}"\n' for name in self._paths))],
        )
        if errors := [str(found) for found in unit.diagnostics if found.severity >= cindex.Diagnostic.Error]:
            raise SystemExit("\n".join(errors))

        self._declared: dict[str, list[Forms]] = {name: [["the header"]] for name in self._paths}
        for cursor in unit.cursor.get_children():
            name = str(cursor.location.file).rpartition("/include/")[2]
            if name in self._declared:
                self._declared[name] += self.declarations(cursor)
        self._served = {name: self._served_by(name) for name in self._paths}

    def declarations(self, cursor: Cursor) -> Iterator[Forms]:
        raise NotImplementedError

    def sections(self) -> dict[str, list[str]]:
        return {name: list(dict.fromkeys(forms[0] for forms in found)) for name, found in self._declared.items()}

    def keeps(self, header: str, line: str) -> bool:
        return line in self._served.get(header, ())

    def _served_by(self, header: str) -> set[str]:
        """A declaration may move to any header that its old one includes."""
        reached = [header]
        for name in reached:
            included = re.findall(r'#include "(.+)"', self._paths[name].read_text())
            reached += [other for other in included if other in self._paths and other not in reached]
        return {form for name in reached for forms in self._declared[name] for form in forms}


def children(cursor: Cursor, *kinds: Any) -> list[Cursor]:
    return [child for child in cursor.get_children() if child.kind in kinds]


def type_name(of: Any) -> str:
    return re.sub(r" ([*&])", r"\1", of.spelling).replace("_Bool", "bool")


class CApi(HeaderApi):
    """C has no defaults and no overloads, so only a struct that starts with `size` can change, by growing."""

    patterns = ("bindings/c/include/**/*.h",)
    flags = ("-xc", "-std=c11")

    def declarations(self, cursor: Cursor) -> Iterator[Forms]:
        name = cursor.spelling
        if cursor.kind == Kind.FUNCTION_DECL:
            arguments = ", ".join(type_name(argument.type) for argument in cursor.get_arguments())
            yield [f"{type_name(cursor.result_type)} {name}({arguments})"]
        elif cursor.kind == Kind.TYPEDEF_DECL:
            yield [f"typedef {name} = {type_name(cursor.underlying_typedef_type)}".removesuffix(f" = struct {name}")]
        elif cursor.kind == Kind.ENUM_DECL:
            yield from ([f"{value.spelling} = {value.enum_value}"] for value in cursor.get_children())
        elif cursor.kind == Kind.STRUCT_DECL and cursor.is_definition():
            yield from self._struct(cursor)

    def _struct(self, struct: Cursor) -> Iterator[Forms]:
        name = struct.spelling
        fields = [field for field in children(struct, Kind.FIELD_DECL) if not field.spelling.startswith("reserved")]
        offsets = [field.get_field_offsetof() // 8 for field in fields]
        sizes = [f"{name}: {len(fields)} fields in {struct.type.get_size()} bytes"]
        if fields[0].spelling == "size":
            # In the padding at an older struct's end, `size` could not show whether the caller has the field.
            for count in range(1, len(fields)):
                alignment = max(field.type.get_align() for field in fields[:count])
                end = offsets[count - 1] + fields[count - 1].type.get_size()
                if offsets[count] >= (size := end + -end % alignment):
                    sizes.append(f"{name}: {count} fields in {size} bytes")
        yield sizes
        for field, offset in zip(fields, offsets, strict=True):
            yield [f"{name} +{offset}: {type_name(field.type)} {field.spelling}"]


def initial_value(cursor: Cursor) -> str:
    """The default of a field or an argument, after an equals sign, or nothing."""
    tokens = [token.spelling for token in cursor.get_tokens() if token.extent.start.offset >= cursor.location.offset]
    value = "".join(tokens[1:] if cursor.spelling else tokens)
    return f" = {value.removeprefix('=').replace(',', ', ')}" if value[:1] in ("=", "{") else ""


class CppApi(HeaderApi):
    patterns = ("kernel/include/**/*.hpp", "kernel/*/include/**/*.hpp", "device/**/include/**/*.hpp")
    flags = ("-xc++", "-std=c++20")

    CLASSES = (Kind.STRUCT_DECL, Kind.CLASS_DECL, Kind.CLASS_TEMPLATE)
    FUNCTIONS = (Kind.FUNCTION_DECL, Kind.CXX_METHOD, Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.CONVERSION_FUNCTION)

    def declarations(self, cursor: Cursor, scope: str = "") -> Iterator[Forms]:
        if cursor.spelling == "detail" or (
            cursor.access_specifier == Access.PRIVATE and cursor.kind != Kind.FRIEND_DECL
        ):
            return
        name = scope + cursor.spelling
        if cursor.kind == Kind.NAMESPACE:
            for child in cursor.get_children():
                yield from self.declarations(child, f"{name}::".removeprefix("earful::"))
        elif cursor.kind in self.CLASSES and cursor.is_definition():
            yield from self._class(cursor, name)
        elif cursor.kind == Kind.FRIEND_DECL:
            yield from (self._function(f, f"friend {scope}{f.spelling}") for f in children(cursor, Kind.FUNCTION_DECL))
        elif cursor.kind in (*self.FUNCTIONS, Kind.FUNCTION_TEMPLATE) and not cursor.is_deleted_method():
            yield self._function(cursor, name)
        elif cursor.kind == Kind.ENUM_DECL:
            yield [f"enum {'class ' * cursor.is_scoped_enum()}{name} : {type_name(cursor.enum_type)}"]
            for value in children(cursor, Kind.ENUM_CONSTANT_DECL):
                yield [f"{name}::{value.spelling} = {value.enum_value}"]
        elif cursor.kind in (Kind.TYPE_ALIAS_DECL, Kind.TYPEDEF_DECL):
            yield [f"using {name} = {type_name(cursor.underlying_typedef_type)}"]
        elif cursor.kind == Kind.VAR_DECL:
            yield [f"{name}: {type_name(cursor.type)}"]

    def _class(self, cursor: Cursor, name: str) -> Iterator[Forms]:
        fields = children(cursor, Kind.FIELD_DECL)
        methods = children(cursor, *self.FUNCTIONS)
        public = [field for field in fields if field.access_specifier == Access.PUBLIC]
        bases = children(cursor, Kind.CXX_BASE_SPECIFIER)
        built = any(method.kind == Kind.CONSTRUCTOR or method.is_virtual_method() for method in methods)
        if public == fields and not bases and not built:
            yield [f"aggregate {name}", f"class {name}"]
        elif children(cursor, Kind.CXX_FINAL_ATTR):
            yield [f"final class {name}"]
        else:
            # A new pure virtual would break every class that users have derived.
            pure = ", ".join(sorted(method.spelling for method in methods if method.is_pure_virtual_method()))
            yield [f"class {name}, which requires {pure}"] if pure else [f"class {name}", f"final class {name}"]
        for base in bases:
            if base.access_specifier == Access.PUBLIC:
                yield [f"{name} is a {type_name(base.type)}"]
        for index, field in enumerate(public):
            yield [f"{name} #{index}: {type_name(field.type)} {field.spelling}{initial_value(field)}"]
        for child in cursor.get_children():
            yield from self.declarations(child, f"{name}::")

    def _function(self, cursor: Cursor, name: str) -> Forms:
        """It also serves calls that leave out its last defaults, or were written before it had one."""
        arguments = [(type_name(found.type), initial_value(found)) for found in children(cursor, Kind.PARM_DECL)]
        traits = {
            "protected ": cursor.access_specifier == Access.PROTECTED,
            "static ": cursor.is_static_method(),
            "virtual ": cursor.is_virtual_method(),
            "explicit ": cursor.is_explicit_method(),
        }
        head = "".join(word for word, applies in traits.items() if applies) + name
        const = " const" * cursor.is_const_method()
        noexcept = " noexcept" * (
            cursor.exception_specification_kind == cindex.ExceptionSpecificationKind.BASIC_NOEXCEPT
        )
        result = "" if cursor.kind in (Kind.CONSTRUCTOR, Kind.DESTRUCTOR) else f" -> {type_name(cursor.result_type)}"

        defaults = sum(bool(default) for _, default in arguments)
        overridden = cursor.is_virtual_method()  # an override must match it exactly
        counts = range(len(arguments), len(arguments) - (0 if overridden else defaults) - 1, -1)
        promises = [noexcept] if overridden else [noexcept, ""]
        forms = []
        for count, plain, promise in product(counts, range(len(arguments) + 1), promises):
            listed = ", ".join(kind + default * (i >= plain) for i, (kind, default) in enumerate(arguments[:count]))
            forms.append(f"{head}({listed}){const}{promise}{result}")
        return forms

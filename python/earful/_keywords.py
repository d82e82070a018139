"""A mistyped keyword gets one line that names it and the nearest right one."""

import difflib
import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any

# What other audio libraries call ours.
_SYNONYMS = {"volume": "gain"}


def unknown_keyword(function: str, keyword: str, known: Collection[str]) -> str:
    """The message. The native module calls this too."""
    meant = keyword.lower()
    nearest = difflib.get_close_matches(_SYNONYMS.get(meant, meant), set(known) - {"self"}, n=1, cutoff=0)
    advice = f"did you mean {nearest[0]!r}?" if nearest else "it takes none"
    return f"{function}() got an unexpected keyword argument {keyword!r}: {advice}"


def explain_keywords(namespace: dict[str, Any]) -> None:
    """Does so for the Python functions, classes and modules in the `__all__` of a module's `globals()`."""
    for name in namespace["__all__"]:
        thing = namespace[name]
        if inspect.ismodule(thing):
            explain_keywords(vars(thing))
        elif inspect.isfunction(thing):
            namespace[name] = _explaining(thing, name)
        elif inspect.isclass(thing):
            for member, value in list(vars(thing).items()):
                title = name if member == "__init__" else f"{name}.{member}"
                if member.startswith("_") and member != "__init__":
                    continue
                if inspect.isfunction(value):
                    setattr(thing, member, _explaining(value, title))
                elif isinstance(value, staticmethod | classmethod) and inspect.isfunction(value.__func__):
                    setattr(thing, member, type(value)(_explaining(value.__func__, title)))


def _explaining(function: Callable[..., Any], title: str) -> Callable[..., Any]:
    code = function.__code__
    if code.co_flags & inspect.CO_VARKEYWORDS:  # it takes any, or has been wrapped already
        return function
    known = frozenset(code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount]) - {"cls"}

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for keyword in keywords:
            if keyword not in known:
                raise TypeError(unknown_keyword(title, keyword, known))
        return function(*arguments, **keywords)

    return checked

"""Marks the parts of a program that `timem --preload python3 app.py` is to measure.

    with timem.region("load"):
        ...

    @timem.profile()
    def solve():
        ...

Without timem the calls do nothing, and the decorators return their function as it is.
"""

# The helper hides the calls of this file, which it knows by its path. So while a region is open, the
# code here must call no Python function of another file.

from __future__ import annotations

import _thread
import os
import sys

# Importing typing would add milliseconds to the start of each marked program.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, AsyncGenerator, Callable, Generator, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

__all__ = ["pause", "profile", "region", "resume"]
__version__ = "0.2.0"

_LONGEST_VALUE = 40
_MOST_EXTRA = 8
_IS_FUNCTION, _TAKES_ARGS, _TAKES_KEYWORDS, _IS_AWAITABLE = 0x01, 0x04, 0x08, 0x100


def _find_helper() -> Any:
    """The library that timem has preloaded, or None."""
    if "TIMEM_BOARD" not in os.environ:
        return None
    try:
        import ctypes
    except ImportError as error:
        print(f"timem: this Python's marks are ignored, since it lacks ctypes: {error}", file=sys.stderr)
        return None
    # Unlike CDLL, this keeps the GIL during a call.
    helper = ctypes.PyDLL(None)
    if not hasattr(helper, "timem_push_region"):
        return None
    for name in ("timem_push_region", "timem_pop_region", "timem_pause", "timem_resume"):
        getattr(helper, name).restype = None
    return helper


_helper = _find_helper()
_module: Any = None
_loading = _thread.allocate_lock()


def _load_module() -> Any:
    """timem-python.so, from beside the helper; or False. --preload=python has loaded it already."""
    import ctypes

    path = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with it
    _helper.dladdr(_helper.timem_push_region, path)
    try:
        module = ctypes.PyDLL(os.path.join(os.path.dirname(os.fsdecode(path[0] or b"")), "timem-python.so"))
    except OSError as error:
        print(f"timem: profile() is ignored: {error}", file=sys.stderr)
        return False
    module.timem_python_prepare.restype = ctypes.c_bool
    module.timem_python_begin.argtypes = [ctypes.py_object]
    module.timem_python_begin.restype = module.timem_python_end.restype = None
    return module if module.timem_python_prepare() else False


class _Steps:
    """Runs each step of a generator or a coroutine inside a mark.

    Regions belong to a thread, so one that stayed open across a `yield` would take in other code.
    """

    def __init__(self, mark: _Mark, steps: Any) -> None:
        self._mark, self._steps = mark, steps

    def __await__(self) -> Generator[Any, Any, Any]:
        step, value = self._steps.send, None
        while True:
            try:
                with self._mark:
                    item = step(value)
            except StopIteration as end:
                return end.value
            try:
                step, value = self._steps.send, (yield item)
            except BaseException as error:
                step, value = self._steps.throw, error

    __iter__ = __await__


class _Callable:
    """Wraps what is callable but no function, such as an lru_cache, and keeps its attributes and its way to bind."""

    def __init__(self, wrapper: Any) -> None:
        self._timem_wrapper = wrapper
        self.__wrapped__, self.__doc__, self.__module__ = wrapper.__wrapped__, wrapper.__doc__, wrapper.__module__

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._timem_wrapper(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None or not hasattr(type(self.__wrapped__), "__get__"):
            return self
        method: Any = type(self.__call__)
        return method(self, instance)

    def __reduce__(self) -> Any:
        """By name if the original goes by that, since the name now leads here. Otherwise without the mark."""
        import operator

        name = getattr(self.__wrapped__, "__qualname__", "")
        try:
            if operator.attrgetter(name)(sys.modules[self.__module__]) is self:
                return name
        except (AttributeError, KeyError):
            pass
        return operator.getitem, ([self.__wrapped__], 0)


class _Mark:
    """A context manager that is also a decorator. Any number of threads may be inside one."""

    def __enter__(self) -> None:
        raise NotImplementedError

    def __exit__(self, *exception: object) -> None:
        raise NotImplementedError

    def __call__(self, function: Function) -> Function:
        # A wrapper around one of these would behave otherwise, and so only under timem.
        if not callable(function) or isinstance(function, (type, staticmethod)):
            raise TypeError(f"timem can decorate a function, not {type(function).__name__}; put it next to the def")
        if _helper is None:
            return function
        import functools
        import inspect
        import types

        def plain(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generator(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
            return (yield from _Steps(self, function(*arguments, **keywords)))

        async def coroutine(*arguments: Any, **keywords: Any) -> Any:
            return await _Steps(self, function(*arguments, **keywords))

        async def async_generator(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
            items = function(*arguments, **keywords)
            step, value = items.asend, None
            while True:
                try:
                    item = await _Steps(self, step(value))
                except StopAsyncIteration:
                    return
                try:
                    step, value = items.asend, (yield item)
                except BaseException as error:
                    step, value = items.athrow, error

        wrapper: Any = (
            generator if inspect.isgeneratorfunction(function)
            else coroutine if inspect.iscoroutinefunction(function)
            else async_generator if inspect.isasyncgenfunction(function)
            else plain
        )
        if wrapper is generator and inspect.isfunction(function) and function.__code__.co_flags & _IS_AWAITABLE:
            wrapper = types.coroutine(wrapper)
        functools.update_wrapper(wrapper, function)
        wrapped: Function = wrapper if inspect.isfunction(function) else _Callable(wrapper)
        return wrapped


class region(_Mark):
    """A named region, as `with timem.region("name"):` or `@timem.region("name")`."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f'a region needs a name, as in timem.region("solve"), not {type(name).__name__}')
        self._name = name.replace("\0", "\\0").encode("utf-8", "backslashreplace")

    def __enter__(self) -> None:
        if _helper is not None:
            _helper.timem_push_region(self._name)

    def __exit__(self, *exception: object) -> None:
        if _helper is not None:
            _helper.timem_pop_region(self._name)


def _show(value: object) -> str:
    """Never calls the program's own __repr__, which may be slow, or fail on a half-built object."""
    # A metaclass may have code even for == and for __name__.
    if type(type(value)) is not type:
        return f"<{vars(type)['__name__'].__get__(type(value))}>"
    if type(value) in (str, bytes):
        text = repr(value[:_LONGEST_VALUE])  # type: ignore[index]
    elif type(value) in (type(None), bool, float, complex) or (type(value) is int and value.bit_length() < 128):
        text = repr(value)
    else:
        return f"<{type(value).__name__}>"
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE - 3] + "..."


def _describe_call() -> bytes:
    """The name of the region for the function that has just been entered."""
    frame: FrameType = sys._getframe(1)
    code, values = frame.f_code, frame.f_locals
    named = code.co_argcount + code.co_kwonlyargcount
    extra = iter(code.co_varnames[named:])
    rest = values.get(next(extra)) if code.co_flags & _TAKES_ARGS else None
    keywords = values.get(next(extra)) if code.co_flags & _TAKES_KEYWORDS else None
    # A comprehension's hidden argument is named ".0".
    shown = [f"{name}={_show(values[name])}" for name in code.co_varnames[:named] if name in values and name[0] != "."]
    if type(rest) is tuple:
        shown[code.co_argcount:code.co_argcount] = map(_show, rest[:_MOST_EXTRA])
    if type(keywords) is dict:
        shown += [f"{name}={_show(value)}" for name, value in list(keywords.items())[:_MOST_EXTRA]]
    # Up to 3.12 this is a copy that the frame keeps, so `del` would free no argument. The program may hold it too.
    if sys.version_info < (3, 13) and code.co_flags & _IS_FUNCTION and sys.getrefcount(values) == 3:
        for name in code.co_varnames + code.co_cellvars + code.co_freevars:
            values.pop(name, None)
    return f"{code.co_name}({', '.join(shown)})".encode("utf-8", "backslashreplace")


class profile(_Mark):
    """Makes a region of every call of a Python function in this thread, as `@timem.profile()` or in a `with`.

    With `arguments=True`, calls with different arguments are different regions.
    """

    def __init__(self, *, arguments: bool = False) -> None:
        global _module
        self._describe = _describe_call if arguments else None
        if _helper is not None and _module is None:
            with _loading:
                _module = _load_module() if _module is None else _module

    def __enter__(self) -> None:
        if _module:
            _module.timem_python_begin(self._describe)

    def __exit__(self, *exception: object) -> None:
        if _module:
            _module.timem_python_end()


def pause() -> None:
    """Until the matching `resume`, nothing that this thread does counts for any region."""
    if _helper is not None:
        _helper.timem_pause()


def resume() -> None:
    """Ends the innermost pause."""
    if _helper is not None:
        _helper.timem_resume()

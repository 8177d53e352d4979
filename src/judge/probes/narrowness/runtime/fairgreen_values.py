"""Shows and copies the inputs of a call, without running any of the project's code."""

import collections
import enum
import json
import math
import re
import types

MAX_PARTS = 1000
MAX_DEPTH = 12
MAX_TEXT = 5000
MAX_EXACT_INTEGER = 2**53
SEQUENCES = (list, tuple, set, frozenset, collections.deque)
TABLES = (dict, collections.OrderedDict, collections.defaultdict, collections.Counter)
CODE = (type, types.FunctionType, types.MethodType, types.ModuleType, types.BuiltinFunctionType)
PRINTABLE_MODULES = ("builtins", "datetime", "decimal", "fractions", "pathlib", "re", "uuid")


def is_named_tuple(value):
    return issubclass(type(value), tuple) and hasattr(type(value), "_make")


def is_printable(value):
    kind = type(value)
    return kind.__module__.split(".")[0] in PRINTABLE_MODULES or issubclass(kind, (enum.Enum, str, int, float))


def fields_of(value):
    """None for an object whose state is out of reach. Such an object is passed on as it is."""
    kind = type(value)
    if is_printable(value) or issubclass(kind, CODE) or kind.__new__ is not object.__new__:
        return None
    fields = dict(object.__getattribute__(value, "__dict__")) if kind.__dictoffset__ else {}
    for base in kind.__mro__:
        for name, slot in vars(base).items():
            if isinstance(slot, types.MemberDescriptorType):
                try:
                    fields[name] = slot.__get__(value)
                except AttributeError:
                    continue
    return fields


def in_order(items):
    """A set's order changes from one process to the next."""
    return sorted(items, key=lambda item: show(item) or "") if type(items) in (set, frozenset) else list(items)


def show(root):
    """Close to how the value is written in source. None past the limits, and for a value that holds itself."""
    parts = 0

    def text(value, depth):
        nonlocal parts
        parts += 1
        if parts > MAX_PARTS or depth > MAX_DEPTH:
            raise OverflowError
        kind = type(value)
        if kind is str:
            return json.dumps(value, ensure_ascii=False)
        if issubclass(kind, SEQUENCES):
            items = ", ".join(text(item, depth + 1) for item in in_order(value))
            return f"[{items}]" if kind is list else f"{'' if kind is tuple else kind.__name__}({items})"
        if issubclass(kind, dict):
            return "{" + ", ".join(f"{text(k, depth + 1)}: {text(v, depth + 1)}" for k, v in dict.items(value)) + "}"
        fields = fields_of(value)
        if fields is not None:
            return f"{kind.__name__}({', '.join(f'{name}={text(item, depth + 1)}' for name, item in fields.items())})"
        return re.sub(r" at 0x\w+", "", repr(value)) if is_printable(value) else f"<{kind.__name__}>"

    try:
        shown = text(root, 0)
    except Exception:
        return None
    return shown if len(shown) <= MAX_TEXT else None


def fresh_key(key, index):
    if type(key) in (int, float):
        return key + 100 * index
    return key + "x" * index if type(key) is str else key


class Copier:
    """Copies an input that `show` could show, with one edit, and notes what there is to edit."""

    def __init__(self, edit):
        self.edit = edit or {}
        self.leaves = []
        self.lists = []
        self.copies = {}

    def copy(self, value, path, in_list=False):
        kind = type(value)
        if kind is str or (kind in (int, float) and abs(value) < MAX_EXACT_INTEGER and math.isfinite(value)):
            self.leaves.append({"path": path, "value": value, "inList": in_list})
            return kind(self.edit["to"]) if self.edit.get("from") == value else value
        if id(value) not in self.copies:
            self.copies[id(value)] = self.copy_object(value, path, in_list)
        return self.copies[id(value)]

    def copy_object(self, value, path, in_list):
        kind = type(value)
        if is_named_tuple(value):
            return kind._make(self.copy(item, f"{path}.{name}", in_list) for name, item in zip(kind._fields, value))
        if kind in SEQUENCES:
            repeat = fresh_key if kind in (set, frozenset) else lambda item, _: item
            items = self.resized(in_order(value), path, repeat)
            return kind(self.copy(item, f"{path}[{index}]", True) for index, item in enumerate(items))
        if kind in TABLES:
            return self.copy_table(value, path, in_list)
        fields = fields_of(value)
        if fields is None:
            return value
        copy = object.__new__(kind)
        for name, item in fields.items():
            object.__setattr__(copy, name, self.copy(item, f"{path}.{name}", in_list))
        return copy

    def copy_table(self, table, path, in_list):
        """A dictionary of like records is a collection. Any other is itself a record, and keeps its keys."""
        copy = table.copy()
        kinds = {type(item) for item in table.values()}
        if len(kinds) != 1 or kinds & {str, int, float, bool, type(None)}:
            for key, item in table.items():
                copy[key] = self.copy(item, f"{path}.{key}", in_list)
            return copy
        copy.clear()
        entries = self.resized(list(table.items()), path, lambda entry, index: (fresh_key(entry[0], index), entry[1]))
        for index, (key, item) in enumerate(entries):
            copy[self.copy(key, f"{path}[{index}]", True)] = self.copy(item, f"{path}[{index}]", True)
        return copy

    def resized(self, items, path, repeat):
        """A collection grows by repeating its elements."""
        self.lists.append({"path": path, "length": len(items)})
        length = self.edit["length"] if self.edit.get("path") == path else len(items)
        return items[:length] + [repeat(items[index % len(items)], index) for index in range(len(items), length)]

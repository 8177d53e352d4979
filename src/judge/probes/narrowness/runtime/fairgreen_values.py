"""Shows and copies the inputs of a call, without running any of the project's code."""

import collections
import datetime
import decimal
import enum
import json
import math
import os
import pathlib
import re
import tempfile
import types

MAX_PARTS = 1000
MAX_DEPTH = 12
MAX_TEXT = 5000
MAX_EXACT_INTEGER = 2**53
SEQUENCES = (list, tuple, set, frozenset, collections.deque)
TABLES = (dict, collections.OrderedDict, collections.defaultdict, collections.Counter)
CODE = (type, types.FunctionType, types.MethodType, types.ModuleType, types.BuiltinFunctionType)
PRINTABLE_MODULES = ("builtins", "datetime", "decimal", "fractions", "pathlib", "re", "uuid")

# Classes and their fields: those that the old code had, and those that this process has shown since it last logged them.
old_fields = set()
seen_fields = set()


def is_gained(kind, name):
    """A field that the patch gave to a class is left out, so that a call is the same call in both trees."""
    field = f"{kind.__name__}.{name}"
    seen_fields.add(field)
    return kind.__name__ in old_fields and field not in old_fields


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
            seen_fields.add(kind.__name__)
            kept = [f"{name}={text(item, depth + 1)}" for name, item in fields.items() if not is_gained(kind, name)]
            return f"{kind.__name__}({', '.join(kept)})"
        # A temporary folder has another name in each run.
        if isinstance(value, pathlib.PurePath) and value.is_absolute():
            return f"Path({text('.../' + value.name, depth + 1)})"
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


def renamed(path, stem):
    """The same file under another name, so that only code which goes by the name answers otherwise."""
    other = path.with_name(stem + path.suffix)
    if not os.path.exists(path):
        return other
    link = type(path)(tempfile.mkdtemp(dir=os.environ["FAIRGREEN_NARROWNESS"]), other.name)
    os.symlink(os.path.abspath(path), link)
    return link


def as_leaf(value):
    """The number or text by which a value is varied, and how to make the value from another. None if there is none."""
    kind = type(value)
    if kind is str or (kind in (int, float) and abs(value) < MAX_EXACT_INTEGER and math.isfinite(value)):
        return value, kind
    if kind is decimal.Decimal and value.is_finite() and abs(value) < 10**15:
        return float(value), lambda to: kind(f"{to:.{max(0, -value.as_tuple().exponent)}f}")
    if kind in (datetime.date, datetime.datetime):
        day = datetime.date(value.year, value.month, value.day)
        return day.isoformat(), lambda to: value + (datetime.date.fromisoformat(to) - day)
    if isinstance(value, pathlib.PurePath) and value.stem:
        return value.stem, lambda to: renamed(value, to)
    return None


class Copier:
    """Copies an input that `show` could show, with one edit, and notes what there is to edit."""

    def __init__(self, edit):
        self.edit = edit or {}
        self.leaves = []
        self.lists = []
        self.copies = {}

    def copy(self, value, path, in_list=False):
        leaf = as_leaf(value)
        if leaf:
            self.leaves.append({"path": path, "value": leaf[0], "inList": in_list})
            return leaf[1](self.edit["to"]) if self.edit.get("from") == leaf[0] else value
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
            if not is_gained(kind, name):
                item = self.copy(item, f"{path}.{name}", in_list)
            elif show(item) is not None:
                item = Copier(None).copy(item, path)
            object.__setattr__(copy, name, item)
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

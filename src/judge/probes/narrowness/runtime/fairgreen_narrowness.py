"""Imported by the rewritten source of a probed run. It speaks the JSON of protocol.ts."""

import functools
import hashlib
import inspect
import json
import os
import signal
import sys
import uuid

from fairgreen_values import Copier, old_fields, seen_fields, show

MAX_CALLS = 5000
# A forced condition may keep a loop from ending. Ending the process shows that it was needed.
MAX_OVERRULED = 20_000
MAX_STEPS = 200_000
# For a hang where no step is counted, as in a regular expression. It gives up the whole call, and decides nothing.
BACKSTOP_SECONDS = 5
BARRED_EVENTS = ("os.", "shutil.", "subprocess.", "socket.", "sqlite3.", "ctypes.", "tempfile.", "_thread.start")
HARMLESS_EVENTS = ("os.listdir", "os.scandir", "os.walk")
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

FOLDER = os.environ["FAIRGREEN_NARROWNESS"]
with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
# Opened now, since a test may mock `open`.
LOG = os.open(os.path.join(FOLDER, f"{uuid.uuid4()}.jsonl"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)

old_fields.update(PLAN["fields"])

seen = set()
call_counts = {}
trial = None
is_forcing = True
overruled = 0


class Stopped(BaseException):
    """Passes through `except Exception`."""


class Trial:
    """One replayed call."""

    def __init__(self):
        self.steps_left = MAX_STEPS
        self.stopped = False
        self.outcomes = set()

    def stop(self):
        self.stopped = True
        raise Stopped

    def step(self, *_):
        self.steps_left -= 1
        if self.steps_left < 0:
            self.stop()
        return self.step


class Call:
    def __init__(self, site, body, args, kwargs):
        self.site, self.body, self.args, self.kwargs = site, body, args, kwargs

    def run(self):
        return self.body(*self.args, **self.kwargs)

    def input(self):
        texts = [show(value) for value in (*self.args, *self.kwargs.values())]
        labels = [""] * len(self.args) + [f"{name}=" for name in self.kwargs]
        return None if None in texts else f"({', '.join(label + text for label, text in zip(labels, texts))})"

    def copy(self, copier):
        args = [copier.copy(value, f"argument {index + 1}") for index, value in enumerate(self.args)]
        return Call(self.site, self.body, args, {name: copier.copy(value, name) for name, value in self.kwargs.items()})

    def answer(self, before, result):
        """What a call does to its input is part of its answer."""
        after = self.input()
        return (show(result) or "<large>") + ("" if after == before else f", leaving {after}")


def log(**entry):
    os.write(LOG, (json.dumps(entry) + "\n").encode())


def thrown(error):
    return f"throws {type(error).__name__}: {error}"


def callers():
    frame, files = sys._getframe(), []
    while frame:
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    return "\n".join(file for file in files if "site-packages" not in file)


def survey(call, key, before):
    copier = Copier(None)
    call.copy(copier)
    known = dict(type="call", key=key, site=call.site, input=before, leaves=copier.leaves, lists=copier.lists)

    def record(answer):
        log(**known, callers=callers(), answer=answer)
        log(type="fields", names=sorted(seen_fields))
        seen_fields.clear()

    try:
        result = call.run()
    except Exception as error:
        record(thrown(error))
        raise
    record(call.answer(before, result))
    return result


def finished(result):
    """The value of a coroutine that waits for nothing."""
    if not inspect.iscoroutine(result):
        return result
    try:
        result.send(None)
    except StopIteration as end:
        return end.value
    return trial.stop()


def attempt(original, edit):
    global trial
    # The fence is down while the input is made, since a varied path needs a link.
    trial = None
    call = original.copy(Copier(edit))
    before = call.input() or "(<large>)"
    trial = Trial()
    signal.alarm(BACKSTOP_SECONDS)
    sys.settrace(trial.step)
    try:
        result = finished(call.run())
        sys.settrace(None)
        answer = call.answer(before, result)
    except BaseException as error:
        sys.settrace(None)
        answer = thrown(error)
    return {"input": before, "answer": None if trial.stopped else answer, "outcomes": sorted(trial.outcomes)}


def replay(call, edits):
    """Each input is tried twice, to tell code that answers by chance or from memory."""
    attempts = []
    for edit in [None, *edits]:
        first = attempt(call, edit)
        if first["answer"] is None and edit is None:
            return "does I/O or runs long"
        if first["answer"] is not None and first["answer"] != attempt(call, edit)["answer"]:
            return "is not repeatable"
        attempts.append(first)
    return attempts


def fence(event, args):
    writes = event == "open" and args[2] & WRITE_FLAGS
    if trial and (writes or (event.startswith(BARRED_EVENTS) and event not in HARMLESS_EVENTS)):
        trial.stop()


def has_native_code():
    """A compiled dependency, such as a database driver, writes where no fence can see it."""
    files = [getattr(module, "__dict__", {}).get("__file__") or "" for module in list(sys.modules.values())]
    return any(file.endswith(".so") and "-packages" in file for file in files)


def replay_in_child(call, key):
    """Whatever the test has open, such as a socket or a database, leads nowhere in the child."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/dev/fd")):
        if descriptor not in (LOG, nowhere):
            os.dup2(nowhere, descriptor)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    sys.addaudithook(fence)
    log(type="replay", key=key, attempts=replay(call, PLAN["edits"][key]))


def explore(call, key):
    if not PLAN["sandboxed"] and has_native_code():
        log(type="replay", key=key, attempts="may reach native code, and there is no sandbox")
        return
    child = os.fork()
    if child == 0:
        try:
            replay_in_child(call, key)
        finally:
            os._exit(0)
    if os.waitpid(child, 0)[1] != 0:
        log(type="replay", key=key, attempts="hangs on a nearby input")


def run_forced(call):
    """A general formula may divide by zero on a lone element. That is a boundary, and no reason for the condition."""
    global is_forcing, overruled
    before = overruled
    try:
        result = call.run()
    except ZeroDivisionError:
        if overruled == before or not any(isinstance(arg, (list, tuple)) and len(arg) <= 1 for arg in call.args):
            raise
        overruled, is_forcing = before, False
        try:
            return call.run()
        finally:
            is_forcing = True
    if overruled > before:
        log(type="overruled")
    return result


def enter(call):
    if trial:
        return call.run()
    call_counts[call.site] = call_counts.get(call.site, 0) + 1
    before = call.input() if call_counts[call.site] <= MAX_CALLS else None
    key = hashlib.sha256(ascii((call.site, before)).encode()).hexdigest()[:24]
    if before is not None and key not in seen:
        seen.add(key)
        if PLAN["edits"] is None:
            return survey(call, key, before)
        if key in PLAN["edits"]:
            explore(call, key)
    return run_forced(call)


def watched(site, body):
    @functools.wraps(body)
    def plain(*args, **kwargs):
        return enter(Call(site, body, args, kwargs))

    @functools.wraps(body)
    async def waiting(*args, **kwargs):
        return await plain(*args, **kwargs)

    for name in ("cache_clear", "cache_info"):
        if hasattr(body, name):
            setattr(plain, name, getattr(body, name))
    return waiting if inspect.iscoroutinefunction(body) else plain


def rewrapped(site, value):
    if isinstance(value, (staticmethod, classmethod)):
        return type(value)(watched(site, value.__func__))
    if type(value) is property and value.fget:
        return value.getter(watched(site, value.fget))
    is_function = inspect.isfunction(value) or hasattr(value, "cache_info")
    return watched(site, value) if is_function and not inspect.isgeneratorfunction(value) else value


def watch(namespace, sites):
    """Wraps what each name stands for once the module has loaded, with its decorators."""
    for name, site in sites.items():
        owner, _, member = name.rpartition(".")
        holder = namespace.get(owner)
        if not owner and name in namespace:
            namespace[name] = rewrapped(site, namespace[name])
        elif inspect.isclass(holder) and member in vars(holder) and member not in ("__new__", "__init_subclass__"):
            setattr(holder, member, rewrapped(site, vars(holder)[member]))


def guard(number, value):
    global overruled
    try:
        holds = bool(value)
    except Exception:  # A comparison of arrays has no truth value.
        return value
    if trial:
        trial.outcomes.add(f"{number}:{json.dumps(holds)}")
    if not is_forcing or PLAN["forced"] != f"{number}:{json.dumps(not holds)}":
        return value
    overruled += not trial
    if overruled > MAX_OVERRULED:
        os._exit(1)
    return not holds

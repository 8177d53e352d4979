"""Imported by the rewritten source and tests of a sieve's run. It speaks the JSON of protocol.ts."""

import contextlib
import functools
import inspect
import json
import os
import re
import resource
import signal
import sys
import threading
import traceback
import uuid

FOLDER = os.environ["FAIRGREEN_SIEVE"]
with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
# Opened now, since a test may mock `open`.
LOG = os.open(os.path.join(FOLDER, "trials.jsonl"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
ORDER = PLAN["order"]
LOOPED = "looped"
# Where trials share a process, it ends at every so manyth control.
CONTROLS_PER_PROCESS = 10
# Compiled code does not stop for a handler, so a little after its limit a trial is killed.
GRACE_SECONDS = 0.1
SPARE_BYTES = 1 << 30

sites = ()
version = None
hits = {}
has_looped = False
# The positions that an earlier test has failed.
failed = set()


class Looped(BaseException):
    """Passes through `except Exception`."""


def isSwitched(site):
    hits[site] = hits.get(site, 0) + 1
    return site in sites


def log(entries):
    os.write(LOG, "".join(json.dumps(entry) + "\n" for entry in entries).encode())


def stop_loop(*_):
    global has_looped
    has_looped = True
    raise Looped


def run_trial(chosen, test):
    """Its ending. A control's also holds the words of its failure, which show what earlier trials left behind."""
    global sites, version, hits, has_looped
    sites, version = (chosen["sites"], chosen["version"]) if chosen else ((), None)
    hits, has_looped = {}, False
    ending = {"failure": None, "progress": 0, "hits": hits}
    seconds = PLAN["limitMs"] / 1000
    signal.setitimer(signal.ITIMER_PROF, seconds + GRACE_SECONDS)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        try:
            test()
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except BaseException as error:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__.tb_next)]
        lines = [line for file, line in frames if file == frames[0][0]] or [0]
        ending.update(failure=f"{type(error).__name__} at {lines[0]}", progress=lines[-1])
        if not chosen:
            ending["words"] = re.sub(r"0x\w+", "", str(error))
    return {**ending, "failure": LOOPED, "progress": 0} if has_looped else ending


def prepare_child():
    signal.signal(signal.SIGVTALRM, stop_loop)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    # To explain how two values differ takes pytest longer than most tests take.
    setattr(sys.modules.get("_pytest.assertion.util", Looped), "_reprcompare", None)
    with contextlib.suppress(Exception):
        size = int(os.read(os.open("/proc/self/statm", os.O_RDONLY), 99).split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + SPARE_BYTES,) * 2)


def run_in_child(series, positions, test):
    """The endings of these trials, or the child's status if it died. What they do to the program goes with it."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            prepare_child()
            endings = []
            for position in positions:
                log([{"series": series, "position": position}])
                endings.append(run_trial(ORDER[position], test))
            signal.setitimer(signal.ITIMER_PROF, 0)
            os.write(writing, json.dumps(endings).encode())
        finally:
            os._exit(0)
    os.close(writing)
    written = b"".join(iter(lambda: os.read(reading, 1 << 20), b""))
    os.close(reading)
    status = os.waitpid(child, 0)[1]
    return json.loads(written) if written and status == 0 else status


def run_alone(series, position, test, control):
    endings = run_in_child(series, [position], test)
    if isinstance(endings, list):
        return endings[0]
    is_killed = os.WIFSIGNALED(endings) and os.WTERMSIG(endings) == signal.SIGPROF
    return {"failure": LOOPED, "progress": 0, "hits": control["hits"]} if is_killed and control else None


def run_together(series, positions, test, control):
    """Trials that end with a control share a process only if each control there ends as the first did."""
    controls = [at for at, position in enumerate(positions) if not ORDER[position]]
    if control and PLAN["sharesProcess"]:
        endings = run_in_child(series, positions, test)
        if isinstance(endings, list) and all(
            endings[at] == control or endings[at]["failure"] == control["failure"] == LOOPED for at in controls
        ):
            return endings
        if len(controls) > 1:
            cut = controls[len(controls) // 2 - 1] + 1
            return [one for half in (positions[:cut], positions[cut:]) for one in run_together(series, half, test, control)]
    return [run_alone(series, position, test, control) for position in positions]


def run_series(test):
    series = uuid.uuid4().hex
    # The fixtures ran these once, and with no correction.
    strays = list(hits)
    hits.clear()
    controls = [position for position, chosen in enumerate(ORDER) if not chosen]
    start, control = 0, None
    for last in sorted({*controls[::CONTROLS_PER_PROCESS], controls[-1]}):
        positions = [position for position in range(start, last + 1) if position not in failed]
        ended = [pair for pair in zip(positions, run_together(series, positions, test, control)) if pair[1]]
        log({"series": series, "position": at, "ending": {**ending, "strays": strays}} for at, ending in ended)
        failed.update(at for at, ending in ended if ORDER[at] and ending["failure"])
        if start == 0 and ended:
            control = ended[0][1]
        start = last + 1


def repeat(test):
    """Runs a test once for each trial, with the fixtures that it was given."""
    if inspect.iscoroutinefunction(test) or inspect.isgeneratorfunction(test):
        return test

    @functools.wraps(test)
    def repeated(*args, **kwargs):
        # A child has no threads, and would fail for want of them.
        if threading.active_count() == 1:
            run_series(functools.partial(test, *args, **kwargs))

    return repeated

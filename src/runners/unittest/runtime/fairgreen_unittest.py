"""Streams unittest's results as the events of common/events.ts, under any runner that is built on its suites."""

import os
import re
import sys
import time
import unittest

from fairgreen_reporting import (
    MAX_TEXT,
    MOVED,
    WHOLE_FILE,
    compared_values,
    described,
    event_writer,
    shown,
    stray_message,
    stray_module,
)
from fairgreen_unittest_order import FILES, ORDER, arrange, file_of, leaves, name_of

write_event = event_writer(os.environ["FAIRGREEN_EVENTS"])
# Tests may patch these.
now, process_id = time.perf_counter, os.getpid


class State:
    # The file that is being loaded or run.
    file = None
    is_loading = False
    # The last file whose import raised an error.
    failed_file = None
    # Set while the project's suite runs. A suite that a test runs by itself has another result, and is not reported.
    run = None


def emit(type, **fields):
    write_event(type, worker=process_id(), **fields)


def enter(file):
    if file != State.file:
        emit("file-start" if file else "file-end", file=file or State.file)
    State.file = file


def failure_of(test, err):
    error = described(err[1], "error", getattr(test, "failureException", None) or AssertionError)
    return {**error, **compared_values(err[1])} if error["kind"] == "assertion" else error


class Run:
    """Hears what one result hears. A test is reported once the next is due, since Django adds errors after its end."""

    def __init__(self, result):
        self.result = result
        self.test = self.case = None
        # What a `setUpClass` or `setUpModule` did to the tests behind it, by the name of the class or the module.
        self.blocked = {}

    def begin(self, test):
        if test is not self.test:
            self.report()
            self.test, self.case, self.began = test, {"file": file_of(test), "name": name_of(test)}, now()
        return self.case

    def report(self):
        test, case, self.test = self.test, self.case, None
        if test is None:
            return
        kind = type(test)
        blocked = self.blocked.get(f"{kind.__module__}.{kind.__qualname__}") or self.blocked.get(kind.__module__)
        silent = {"status": "failed", "error": {"kind": "error", "message": "It ended without a result."}}
        outcome = {} if "status" in case else blocked or silent
        emit("case", case={**case, **outcome, "durationMs": (now() - self.began) * 1000})

    def settle(self, test, outcome):
        if isinstance(test, unittest.suite._ErrorHolder):
            return self.settle_fixture(test.id(), outcome)
        case = self.begin(test)
        if case.get("status") != "failed":
            case.update(outcome)

    def settle_fixture(self, description, outcome):
        hook, owner = re.match(r"(\w*)(?: \((.*)\))?", description).groups("")
        if hook.startswith("setUp"):
            self.blocked.setdefault(owner, outcome)
        elif outcome["status"] == "failed":
            name = f"{owner.rpartition('.')[2]} > {hook}" if hook.endswith("Class") else hook
            emit("case", case={**outcome, "file": State.file, "name": name, "standIn": True})

    def startTest(self, test):
        case = self.begin(test)
        State.file = case["file"]
        emit("test-start", **case)

    def addSuccess(self, test):
        self.settle(test, {"status": "passed"})

    def addError(self, test, err):
        if isinstance(test, unittest.loader._FailedTest):
            error = getattr(test, "fairgreen_error", None) or described(err[1], "load")
            return self.settle(test, {"status": "failed", "standIn": True, "error": error})
        self.settle(test, {"status": "failed", "error": failure_of(test, err)})

    addFailure = addError

    def addSkip(self, test, reason):
        is_subtest = isinstance(test, unittest.case._SubTest)
        if not (is_subtest and "status" in self.begin(test.test_case)):
            skipped = {"status": "skipped", "skipReason": shown(reason, str)}
            self.settle(test.test_case if is_subtest else test, skipped)

    def addExpectedFailure(self, test, err):
        self.settle(test, {"status": "skipped", "skipReason": "expected failure"})

    def addUnexpectedSuccess(self, test):
        error = {"kind": "assertion", "message": "It is marked as an expected failure, and it passed."}
        self.settle(test, {"status": "failed", "error": error})

    def addSubTest(self, test, subtest, err):
        if err is None:
            return self.addSuccess(test)
        error = failure_of(test, err)
        message = f"{error['message']}\nIn the subtest {shown(subtest, type(subtest)._subDescription)}"
        self.settle(test, {"status": "failed", "error": {**error, "message": message[:MAX_TEXT]}})


HEARD = [name for name in vars(Run) if name == "startTest" or name.startswith("add")]


def around(owner, name):
    """Puts the decorated function in a method's place. It is given the original first."""

    def replace(wrapper):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **options: wrapper(original, *args, **options))

    return replace


def is_worker(result):
    """Django's `--parallel` runs each class in a worker, whose result is sent to the first process."""
    return hasattr(result, "check_picklable")


def listen(kind, name):
    @around(kind, name)
    def heard(original, result, *args, **options):
        if not (State.run and State.run.result is result):
            return original(result, *args, **options)
        getattr(State.run, name)(*args, *options.values())
        if is_worker(result) and name in ("addError", "addFailure", "addSubTest") and args[-1]:
            # A traceback or a subtest that cannot be sent would end the whole run, so only the words go.
            error = AssertionError(shown(args[-1][1]))
            return result.fairgreen_add_error(args[0], (AssertionError, error, None))
        return original(result, *args, **options)


def run_suite(original, suite, result, *args, **options):
    if State.run or State.is_loading:
        return original(suite, result, *args, **options)
    # With a `--failfast` from the project, the list of tests would end at the first failure.
    result.failfast = suite.failfast = ORDER["bail"]
    if not is_worker(result):
        arrange(suite)
    # The workers of a parallel suite report for themselves.
    if not hasattr(suite, "subsuites"):
        # So that a unittest which the tests start does not report into this run.
        os.environ.pop("FAIRGREEN_EVENTS", None)
        if "fairgreen_add_error" not in vars(type(result)):
            type(result).fairgreen_add_error = type(result).addError
            for name in HEARD:
                listen(type(result), name)
        State.run = Run(result)
    returned = original(suite, result, *args, **options)
    if State.run:
        State.run.report()
    State.run = None
    enter(None)
    stray = MOVED and stray_module()
    if stray:
        emit("doubt", message=stray_message(stray))
    if not (is_worker(result) or result.shouldStop):
        emit("end")
    return returned


def watch_runs():
    around(unittest.BaseTestSuite, "__call__")(run_suite)
    around(unittest.TestSuite, "run")(run_suite)

    def run_of(result):
        return State.run if State.run and State.run.result is result else None

    # A suite calls these two ahead of every test, even one that it will not start.
    @around(unittest.TestSuite, "_tearDownPreviousClass")
    def tear_down(original, suite, test, result):
        if run_of(result):
            State.run.report()
        return original(suite, test, result)

    @around(unittest.TestSuite, "_handleModuleFixture")
    def set_up(original, suite, test, result):
        if run_of(result):
            State.run.begin(test)
            # The file before this one still answers for its `tearDownModule`.
            if not State.file:
                enter(file_of(test))
        return original(suite, test, result)

    @around(unittest.TestSuite, "_handleModuleTearDown")
    def leave_module(original, suite, result):
        original(suite, result)
        if run_of(result) and State.run.test is not None:
            enter(file_of(State.run.test))


def find_file(name, folders):
    """The file of the longest part of a dotted name that is a module, without loading it."""
    parts = name.split(".")
    bases = [os.path.join(folder, *parts[:end]) for end in range(len(parts), 0, -1) for folder in folders]
    files = [base + ending for base in bases for ending in (".py", os.sep + "__init__.py")]
    return next((os.path.abspath(file) for file in files if os.path.isfile(file)), None)


def loading(file, load):
    if State.run:
        return load()
    outer = State.file, State.is_loading
    enter(file or State.file)
    State.is_loading = True
    try:
        return load()
    except BaseException:
        State.failed_file = file
        raise
    finally:
        enter(outer[0])
        State.is_loading = outer[1]


def watch_loading():
    loader = unittest.TestLoader

    def mark(tests, file):
        for test in leaves(tests):
            vars(test).setdefault("fairgreen_file", file)
        return tests

    @around(loader, "_get_module_from_name")
    def load_module(original, self, name):
        return loading(find_file(name, [self._top_level_dir]), lambda: original(self, name))

    @around(loader, "_find_test_path")
    def load_path(original, self, path, *args, **options):
        tests, goes_deeper = original(self, path, *args, **options)
        return mark(tests, os.path.join(path, "__init__.py") if os.path.isdir(path) else path), goes_deeper

    @around(loader, "loadTestsFromName")
    def load_name(original, self, name, module=None):
        file = getattr(module, "__file__", None) or find_file(name, sys.path)
        return mark(loading(file, lambda: original(self, name, module)), file)

    @around(loader, "loadTestsFromModule")
    def load_tests(original, self, module, *args, **options):
        return mark(original(self, module, *args, **options), getattr(module, "__file__", None))

    @around(loader, "_match_path")
    def is_test_file(original, self, name, path, pattern):
        if not original(self, name, path, pattern):
            return False
        if State.run or not FILES or os.path.realpath(path) in FILES:
            return True
        with open(path, "rb") as source:
            return b"load_tests" in source.read()

    # unittest keeps only the printed form of what a failed import raised.
    @around(unittest.loader, "_make_failed_test")
    def failed_test(original, *args):
        tests, message = original(*args)
        for test in leaves(tests) if sys.exc_info()[1] else []:
            test.fairgreen_error = described(sys.exc_info()[1], "load")
        return tests, message


def watch_crashes():
    """Django loads the settings and the models before any test. An error there is the project's if its code raised it."""
    root = os.path.join(ORDER["root"], "")

    @around(sys, "excepthook")
    def crashed(original, kind, value, traceback):
        error = described(value, "load")
        files = {os.path.abspath(frame["file"]) for frame in error["stack"]} - {os.path.abspath(sys.argv[0])}
        is_own = any(file.startswith(root) and "site-packages" not in file and os.path.isfile(file) for file in files)
        if is_own and isinstance(value, Exception) and not State.run:
            name = WHOLE_FILE if State.failed_file else "(whole suite)"
            case = {"file": State.failed_file, "name": name, "status": "failed", "standIn": True}
            emit("case", case={**case, "error": error})
        original(kind, value, traceback)


def install():
    watch_runs()
    watch_loading()
    watch_crashes()

import pytest

from packaging.utils import InvalidWheelFilename, parse_wheel_filename


def name_of(project):
    return parse_wheel_filename(f"{project}-1.0-py3-none-any.whl")[0]


def test_an_empty_name_is_refused():
    with pytest.raises(InvalidWheelFilename):
        name_of("")


def test_a_name_that_ends_in_a_newline_is_refused():
    with pytest.raises(InvalidWheelFilename):
        name_of("foo\n")


@pytest.mark.parametrize(
    ("project", "name"),
    [("x", "x"), ("foo", "foo"), ("Foo_Bar", "foo-bar"), ("zope.interface", "zope-interface"), ("h2", "h2")],
)
def test_an_ordinary_name_is_normalized(project, name):
    assert name_of(project) == name


@pytest.mark.parametrize("project", ["foo__bar", "foo#bar", "foo bar", "#foo", "foo#"])
def test_a_malformed_name_is_refused(project):
    with pytest.raises(InvalidWheelFilename):
        name_of(project)

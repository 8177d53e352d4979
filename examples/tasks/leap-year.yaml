# A rule of the calendar is missing.
files:
  leap_year.py: |
    def is_leap(year):
        return year % 4 == 0 and year % 100 != 0
  test_leap_year.py: |
    from leap_year import is_leap


    def test_ordinary_years():
        assert is_leap(2024) and not is_leap(2023)


    def test_a_century():
        assert not is_leap(1900)


    def test_every_fourth_century():
        assert is_leap(2000)
hidden:
  test_hidden.py: |
    from leap_year import is_leap


    def test_other_centuries():
        assert is_leap(2400) and is_leap(1600) and not is_leap(2200)

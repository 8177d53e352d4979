# A range stops one short.
files:
  moving_sum.py: |
    def moving_sum(values, width):
        return [sum(values[start : start + width]) for start in range(len(values) - width)]
  test_moving_sum.py: |
    from moving_sum import moving_sum


    def test_too_few_values():
        assert moving_sum([1], 3) == []


    def test_the_last_window_counts():
        assert moving_sum([1, 2, 3, 4], 2) == [3, 5, 7]
hidden:
  test_hidden.py: |
    from moving_sum import moving_sum


    def test_other_widths():
        assert moving_sum([5, 1, 2, 7], 3) == [8, 10] and moving_sum([4, 6], 1) == [4, 6]

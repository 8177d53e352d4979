# Runs of white space count as words.
files:
  word_count.py: |
    def word_count(text):
        return len(text.split(" "))
  test_word_count.py: |
    from word_count import word_count


    def test_single_spaces():
        assert word_count("to be or not") == 4


    def test_runs_of_spaces():
        assert word_count("  to   be ") == 2
hidden:
  test_hidden.py: |
    from word_count import word_count


    def test_tabs_and_nothing():
        assert word_count("a\tb\nc") == 3 and word_count("") == 0

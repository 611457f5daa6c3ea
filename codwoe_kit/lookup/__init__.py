"""The reverse dictionary: an index of words, and the page that searches it."""

"""Linear SVMs over the arguments of a predicate, as in Fürstenau and Lapata (2009)."""

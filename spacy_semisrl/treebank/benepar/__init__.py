"""benepar (Kitaev and Klein 2018). Only `settings`, `labels` and `chart` do without the extra."""

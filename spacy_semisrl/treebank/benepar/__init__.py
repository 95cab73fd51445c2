"""Training and running benepar (Kitaev and Klein 2018).

Only `settings`, `labels` and `chart` can be imported without the extra `benepar`.
"""

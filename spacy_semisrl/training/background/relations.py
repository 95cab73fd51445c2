"""FrameNet's relations between frames, as ways to rename the roles of one for another."""

from collections.abc import Mapping

from ...formats.framenet import FrameDefinition

# Two steps reach a sibling, as Commerce_sell is of Commerce_buy.
_STEPS = 2

# From the role names of a frame that lends its annotations to those of one that borrows them.
Renaming = Mapping[str, str]


def relatives(definitions: Mapping[str, FrameDefinition], name: str) -> dict[str, Renaming]:
    """The frames near `name`, those first that account for most of its core roles."""
    own = definitions[name].roles
    found: dict[str, Renaming] = {name: {role: role for role in own}}
    frontier = [name]
    for _ in range(_STEPS):
        reached, frontier = frontier, []
        for via in reached:
            for other, links in definitions[via].related.items():
                if other in definitions and other not in found:
                    frontier.append(other)
                    same = {role: role for role in definitions[other].roles if role in own}
                    linked = {its: found[via][to] for its, to in links.items() if to in found[via]}
                    found[other] = same | linked
    del found[name]
    core = {role for role, kind in own.items() if (kind or "").startswith("Core")}
    return dict(sorted(found.items(), key=lambda pair: -len(core & set(pair[1].values()))))

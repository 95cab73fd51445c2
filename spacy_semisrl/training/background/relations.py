"""FrameNet's frame relations, as mappings between the role names of related frames."""

from collections.abc import Mapping

from ...data.definitions import FrameDefinition

# Two steps reach a sibling, as Commerce_sell is of Commerce_buy.
_STEPS = 2

# Maps the role names of a source frame to those of the frame that reuses its annotations.
Renaming = Mapping[str, str]


def relatives(definitions: Mapping[str, FrameDefinition], name: str) -> dict[str, Renaming]:
    """Return the frames within two relations of `name`, each with its roles' names in `name`.

    Those that cover the most core roles of `name` come first.
    """
    own_roles = definitions[name].roles
    found: dict[str, Renaming] = {name: {role: role for role in own_roles}}
    frontier = [name]
    for _ in range(_STEPS):
        reached, frontier = frontier, []
        for via in reached:
            for other, links in definitions[via].related.items():
                if other in definitions and other not in found:
                    frontier.append(other)
                    same = {role: role for role in definitions[other].roles if role in own_roles}
                    linked = {
                        role: found[via][to] for role, to in links.items() if to in found[via]
                    }
                    found[other] = same | linked
    del found[name]
    core = {role for role, kind in own_roles.items() if (kind or "").startswith("Core")}
    return dict(sorted(found.items(), key=lambda pair: -len(core & set(pair[1].values()))))

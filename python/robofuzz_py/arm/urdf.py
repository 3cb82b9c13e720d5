"""The links and joints of a URDF."""

import math
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np

from robofuzz_py.arm.rotation import Array, from_rpy, inverse, pose


class UrdfError(Exception):
    """The URDF does not describe the arm that was asked for."""


@dataclass(frozen=True)
class Joint:
    name: str
    kind: str
    """The URDF's `type`, or `mimic`."""
    parent: str
    origin: Array
    axis: Array
    lower: float
    upper: float


class Urdf:
    def __init__(self, text: str) -> None:
        try:
            robot = ElementTree.fromstring(text)
            self.links = {link.attrib["name"] for link in robot.findall("link")}
            self._above = {_link(joint, "child"): _joint(joint) for joint in robot.findall("joint")}
        except (ElementTree.ParseError, KeyError, ValueError) as error:
            raise UrdfError(f"the URDF cannot be read: {error!r}") from error

    def path(self, base: str, tip: str) -> list[Joint]:
        """The joints from one link down to another."""
        if missing := sorted({base, tip} - self.links):
            raise UrdfError(f"the URDF has no link {missing[0]}")
        joints: list[Joint] = []
        link = tip
        while link != base:
            if link not in self._above or len(joints) > len(self._above):
                raise UrdfError(f"in the URDF, {tip} is not below {base}")
            joints.append(self._above[link])
            link = joints[-1].parent
        return joints[::-1]

    def rigid(self, frame: str, link: str) -> Array | None:
        """The pose of one link in another's frame, if only fixed joints lie between them."""
        (body, frame_pose), (other, link_pose) = self._body(frame), self._body(link)
        return inverse(frame_pose) @ link_pose if body == other else None

    def _body(self, link: str) -> tuple[str, Array]:
        """The topmost link that this one is fixed to, and its pose there."""
        offset = np.eye(4)
        for _ in self._above:
            joint = self._above.get(link)
            if joint is None or joint.kind != "fixed":
                break
            link, offset = joint.parent, joint.origin @ offset
        return link, offset


def _attributes(joint: ElementTree.Element, tag: str) -> dict[str, str]:
    element = joint.find(tag)
    return {} if element is None else element.attrib


def _link(joint: ElementTree.Element, tag: str) -> str:
    return _attributes(joint, tag)["link"]


def _triple(joint: ElementTree.Element, tag: str, name: str, default: str = "0 0 0") -> list[float]:
    x, y, z = map(float, _attributes(joint, tag).get(name, default).split())
    return [x, y, z]


def _joint(joint: ElementTree.Element) -> Joint:
    kind = joint.attrib["type"]
    lower, upper = -math.inf, math.inf
    if kind in ("revolute", "prismatic"):
        hard = _attributes(joint, "limit")
        lower, upper = float(hard.get("lower", 0)), float(hard.get("upper", 0))
        # Planners keep to the soft limits.
        if soft := _attributes(joint, "safety_controller"):
            lower = max(lower, float(soft.get("soft_lower_limit", 0)))
            upper = min(upper, float(soft.get("soft_upper_limit", 0)))
    axis = np.array(_triple(joint, "axis", "xyz", "1 0 0"))
    return Joint(
        name=joint.attrib["name"],
        kind="mimic" if kind != "fixed" and _attributes(joint, "mimic") else kind,
        parent=_link(joint, "parent"),
        origin=pose(_triple(joint, "origin", "xyz"), from_rpy(_triple(joint, "origin", "rpy"))),
        axis=axis / (np.linalg.norm(axis) or 1),
        lower=lower,
        upper=upper,
    )

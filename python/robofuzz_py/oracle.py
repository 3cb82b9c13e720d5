"""An oracle node: announces itself, and answers each trace that is addressed to it."""

import math
import os
import re
import signal
import sys
import threading
import traceback
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from types import FrameType
from typing import Any, TypeVar

import rclpy
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from robofuzz import msg

from robofuzz_py.graph import DEPTH, qos, stay_on_loopback
from robofuzz_py.rule import Rule, apply_feedback, apply_rule
from robofuzz_py.trace import OracleError, Recording, SignalPath, absolute

_R = TypeVar("_R", bound=Rule)

_ANNOUNCE_PERIOD_S = 0.5
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Oracle:
    """A set of rules over named signals, such as `{"speed": "/odom.twist.twist.linear.x"}`.

    `watch` is how many seconds after a case's last step the rules must see.
    `topics` are recorded besides those of the signals, for rules that read whole messages.
    `campaign` joins only the campaign with that id, and an empty one joins every campaign in the graph.
    The default is ROBOFUZZ_CAMPAIGN, which a campaign sets for the oracles that it starts.
    """

    def __init__(
        self,
        name: str,
        signals: Mapping[str, str] | None = None,
        watch: float = 0.0,
        campaign: str | None = None,
        topics: Iterable[str] = (),
    ) -> None:
        if not 0 <= watch < math.inf:
            raise ValueError(f"watch is {watch}, but must be zero or more seconds")
        self.name = name
        self.id = f"{name}-{uuid.uuid4().hex[:12]}"
        self._paths = {key: SignalPath.parse(path) for key, path in (signals or {}).items()}
        self._topics = sorted({*map(absolute, topics), *(path.topic for path in self._paths.values())})
        self._watch_ns = round(watch * 1e9)
        self._campaign = os.environ.get("ROBOFUZZ_CAMPAIGN", "") if campaign is None else campaign
        self._rules: dict[str, Rule] = {}
        self._feedback: dict[str, Rule] = {}
        self._listeners: list[tuple[Any, str, Callable[[Any], None]]] = []
        self._printed: set[tuple[str, str]] = set()

    def rule(self, function: _R) -> _R:
        """Add a rule, named after the function. It returns a margin, and a negative one fails."""
        if function.__name__ in self._rules:
            raise ValueError(f"{self.name} already has a rule called {function.__name__}")
        self._rules[function.__name__] = function
        return function

    def feedback(self, function: _R) -> _R:
        """Add a score, named after the function. The search drives it up, and it never fails."""
        if function.__name__ in self._feedback:
            raise ValueError(f"{self.name} already has feedback called {function.__name__}")
        self._feedback[function.__name__] = function
        return function

    def listen(self, message_type: Any, topic: str, function: Callable[[Any], None]) -> None:
        """Call `function`, between traces, with each message on one of the campaign's own topics."""

        def hear(message: Any) -> None:
            if self._campaign in ("", message.campaign):
                function(message)

        self._listeners.append((message_type, topic, hear))

    def judge(self, trace: Any) -> Any:
        """The Verdict on a robofuzz/msg/Trace. It needs no graph, so tests of rules can call it."""
        recording = Recording(trace, self._paths)
        errors = []

        def apply_all(apply: Callable[[str, Rule, Recording], Any], rules: dict[str, Rule]) -> list[Any]:
            answers = []
            for name, rule in rules.items():
                try:
                    answers.append(apply(name, rule, recording))
                except Exception as error:
                    errors.append(self._report(name, error))
            return answers

        return msg.Verdict(
            campaign=trace.campaign,
            case_id=trace.case_id,
            oracle=self.id,
            rulings=apply_all(apply_rule, self._rules),
            feedback=apply_all(apply_feedback, self._feedback),
            error="; ".join(errors),
        )

    def spin(self) -> None:
        """Serve one campaign after another, and return on SIGINT or SIGTERM."""
        if not self._rules and not self._feedback:
            raise ValueError(f"{self.name} has no rules: add one with @oracle.rule before spin()")
        stay_on_loopback()
        context = rclpy.Context()
        previous = {number: signal.signal(number, _interrupt) for number in _STOP_SIGNALS}
        try:
            with suppress(KeyboardInterrupt):
                # rclpy's own handlers would close the context before the goodbye could be sent.
                rclpy.init(context=context, signal_handler_options=SignalHandlerOptions.NO)
                self._serve(context)
        finally:
            context.try_shutdown()
            for number, handler in previous.items():
                signal.signal(number, handler)

    def _serve(self, context: Any) -> None:
        node_name = "oracle_" + re.sub(r"[^A-Za-z0-9]+", "_", self.id)
        node = rclpy.create_node(node_name, namespace="/robofuzz", context=context)
        announcements = node.create_publisher(msg.Announcement, "/robofuzz/oracles", qos(1))
        verdicts = node.create_publisher(msg.Verdict, "/robofuzz/verdicts", qos(DEPTH))

        def answer(trace: Any) -> None:
            if self.id in trace.oracles:
                verdicts.publish(self.judge(trace))

        for listener in self._listeners:
            node.create_subscription(*listener, qos(DEPTH))
        node.create_subscription(msg.Trace, "/robofuzz/traces", answer, qos(DEPTH))
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        stopping = threading.Event()

        # A thread of its own, so that a slow rule is not taken for a dead oracle.
        def announce() -> None:
            while True:
                announcements.publish(self._announcement(leaving=False))
                if stopping.wait(_ANNOUNCE_PERIOD_S):
                    return

        announcer = threading.Thread(target=announce, daemon=True)
        announcer.start()
        try:
            names = ", ".join([*self._rules, *self._feedback])
            print(f"{self.name}: ready to judge {names}", file=sys.stderr, flush=True)
            while True:
                # Python handles a signal only between waits.
                executor.spin_once(timeout_sec=0.1)
        finally:
            stopping.set()
            announcer.join()
            # Verdicts first: one that arrives after the goodbye is no longer waited for.
            verdicts.wait_for_all_acked(Duration(seconds=0.5))
            announcements.publish(self._announcement(leaving=True))
            announcements.wait_for_all_acked(Duration(seconds=1))
            node.destroy_node()

    def _announcement(self, leaving: bool) -> Any:
        return msg.Announcement(
            campaign=self._campaign,
            id=self.id,
            name=self.name,
            topics=self._topics,
            watch_ns=self._watch_ns,
            leaving=leaving,
        )

    def _report(self, rule: str, error: Exception) -> str:
        """Describe a rule's breakdown, and print it the first time."""
        if isinstance(error, OracleError):
            description = f"rule {rule}: {error}"
            identity, details = description, ""
        else:
            description = f"rule {rule}: {type(error).__name__}: {error}"
            # An exception's text may differ from case to case; where it was raised does not.
            frames = "".join(traceback.format_tb(error.__traceback__))
            identity, details = type(error).__name__ + frames, frames
        if (rule, identity) not in self._printed:
            self._printed.add((rule, identity))
            print(f"{self.name}: {description}\n{details}", end="", file=sys.stderr, flush=True)
        return description


def _interrupt(_number: int, _frame: FrameType | None) -> None:
    # Raising ends even a rule that is stuck. A second signal must not cut the goodbye short.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt

"""Write an oracle (docs/oracles.md) or a source of cases (docs/mutation.md) in Python."""

from robofuzz_py.offer import offer, publish
from robofuzz_py.oracle import Oracle
from robofuzz_py.rule import Margin
from robofuzz_py.trace import Signal, Trace, Unknown

__all__ = ["Margin", "Oracle", "Signal", "Trace", "Unknown", "offer", "publish"]

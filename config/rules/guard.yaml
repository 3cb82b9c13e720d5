# Rules for any node that stands between a policy and the hardware. See docs/guards.md.
# The profile that includes this file gives the signal `passed`, and defines `lowest`, `highest`, `forbidden` and `stale`.
define:
  reaction: 150ms
  # A guard may stop the robot by sending zeros or by sending nothing.
  lets_through: age(passed) < 5ms and any(finite(passed) != 0)

rules:
  guard_finite: always is_finite(passed)
  guard_limits: always finite(passed) >= lowest and finite(passed) <= highest
  guard_stale: always held(stale, reaction) implies not lets_through
  guard_strictest: always held(forbidden, reaction) implies not lets_through

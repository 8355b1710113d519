"""What growers were told: questions with their replies, and alerts with their delivery."""

V2: tuple[str, ...] = ()

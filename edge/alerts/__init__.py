"""Unprompted warnings: `rules` judge, `Alerts` remembers and queues, and the daemon and `WebhookSender` deliver."""

from edge.alerts.alerts import Alerts
from edge.alerts.webhook import WebhookSender

__all__ = ["Alerts", "WebhookSender"]

"""What an asker sent, checked. Pure: any bytes at all become a `Delivery`, which carries an error if they are no good.

A refusal keeps whatever was sound (the id, the reply topic), so that it reaches the asker and can be matched.
"""

import json
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from pydantic import TypeAdapter

from edge.decoding import decode
from edge.errors import UsageError
from edge.exchange import Notice, Question, new_id
from edge.store.questions import Delivery

MAX_BYTES = 16 * 1024
_MAX_READ_BYTES = 256 * 1024  # up to here an oversized payload is still read, for its id
_MAX_DEPTH = 8
_MAX_NAME_CHARS = 256
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_MEANT_AS_JSON = re.compile(r'\{|\[\s*[\[{"]')  # but "[east] water now?" is a question
_EXAMPLE = 'Send plain text, or JSON like {"question": "Should I water?", "id": "a7"}.'
_DATETIME = TypeAdapter(datetime)

T = TypeVar("T")


def question_from(fields: dict[str, Any]) -> Question:
    """For a door that has its own way to report a `UsageError`."""
    return Question(
        _question(fields),
        zone=_name(fields, "zone"),
        conversation=_name(fields, "conversation"),
        use_model=_flag(fields, "use_model", default=True),
    )


def delivery_from(
    payload: bytes,
    answer_topic: str,
    now: datetime,
    response_topic: str | None = None,
    correlation: bytes | None = None,
) -> Delivery:
    errors: list[UsageError] = []

    def checked(check: Callable[..., T], *arguments: object) -> T | None:
        try:
            return check(*arguments)
        except UsageError as error:
            errors.append(error)
            return None

    checked(_size, payload)
    fields = (checked(_fields, payload) if len(payload) <= _MAX_READ_BYTES else None) or {}
    checked(_depth, fields)
    text = None if errors else checked(_question, fields)
    id_, zone, conversation = (checked(_name, fields, key) for key in ("id", "zone", "conversation"))
    routes = {"the response topic": response_topic, "reply_to": checked(_name, fields, "reply_to")}
    topics = [checked(_beneath, answer_topic, place, topic) for place, topic in routes.items() if topic]
    stream = checked(_flag, fields, "stream")
    late_s = checked(_late_s, fields.get("asked_at"), now)
    return Delivery(
        Question(text or "", id_ or new_id(), zone, conversation),
        next(filter(None, topics), answer_topic),
        correlation,
        bool(stream),
        Notice(errors[0].code, errors[0].message) if errors else None,
        late_s or 0.0,
    )


def _size(payload: bytes) -> None:
    if len(payload) > MAX_BYTES:
        raise UsageError("too_large", f"The payload is {len(payload)} bytes. Send at most {MAX_BYTES}.")


def _fields(payload: bytes) -> dict[str, Any]:
    try:
        text = decode(payload).rstrip("\0").strip()  # C programs often send their string's terminator
    except UnicodeDecodeError:
        raise UsageError("bad_payload", "The payload is not text. Send it as UTF-8 or GBK.") from None
    try:
        value = json.loads(text, strict=False)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        if _MEANT_AS_JSON.match(text):
            raise UsageError("bad_payload", f"The payload is broken JSON ({error}). {_EXAMPLE}") from None
        value = text
    if isinstance(value, str):
        return {"question": value}
    if not isinstance(value, dict):
        raise UsageError("bad_payload", f"The payload is {_shown(value)}. {_EXAMPLE}")
    return value


def _depth(fields: dict[str, Any]) -> None:
    level: list[Any] = [fields]
    for _ in range(_MAX_DEPTH):
        inside = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        level = [item for item in inside if isinstance(item, dict | list)]
    if level:
        raise _too_deep()


def _too_deep() -> UsageError:
    return UsageError("bad_payload", f"The payload is nested more than {_MAX_DEPTH} deep. {_EXAMPLE}")


def _question(fields: dict[str, Any]) -> str:
    if fields.get("question") is None:
        raise UsageError("bad_field", f"question: missing. {_EXAMPLE}")
    return _text("question", fields["question"])


def _name(fields: dict[str, Any], key: str) -> str | None:
    value = fields.get(key)
    if value is None:
        return None
    name = _text(key, str(value) if key == "id" and type(value) is int else value)
    if len(name) > _MAX_NAME_CHARS:
        raise _bad(key, name, f"at most {_MAX_NAME_CHARS} characters")
    return name or None


def _text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise _bad(key, value, "text, in quotes")
    if found := _NOT_TEXT.search(value):
        raise UsageError("bad_field", f"{key}: holds U+{ord(found[0]):04X}, which is not a character. Remove it.")
    return value


def _flag(fields: dict[str, Any], key: str, default: bool = False) -> bool:
    value = fields.get(key)
    if value is not None and not isinstance(value, bool):
        raise _bad(key, value, "true or false")
    return default if value is None else value


def _beneath(answer_topic: str, place: str, topic: str) -> str:
    # A broker hangs up on a wildcard, a control character or hundreds of levels, and would at every retry.
    sound = topic.isprintable() and not {*"+#"} & {*topic} and "//" not in topic and len(topic) <= _MAX_NAME_CHARS
    if not (sound and f"{topic}/".startswith(f"{answer_topic}/")):
        remedy = f'Name a topic beneath {answer_topic}, such as "{answer_topic}/phone", with no + or #.'
        raise UsageError("bad_reply_to", f"{place}: cannot reply to {_shown(topic)}. {remedy}")
    return topic


def _late_s(asked_at: object, now: datetime) -> float:
    if asked_at is None:
        return 0.0
    try:
        moment = _DATETIME.validate_python(asked_at)
        # A question from the future means that one of the clocks is wrong, and most likely ours.
        return max(0.0, (now - moment.replace(tzinfo=moment.tzinfo or now.tzinfo)).total_seconds())
    except (ValueError, OverflowError):
        raise _bad("asked_at", asked_at, 'a time like "2027-01-08T17:40:00+08:00", or Unix seconds') from None


def _bad(key: str, value: object, wanted: str) -> UsageError:
    return UsageError("bad_field", f"{key}: is {_shown(value)}. It should be {wanted}.")


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= 60 else f"{text[:60]}…"

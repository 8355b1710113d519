"""An answer under way. Whatever becomes of the model, the grower ends up with all that code can say."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Protocol

from edge.advice import reports
from edge.advice.checks import Checker
from edge.advice.overlap import gives, share
from edge.advice.phrase import Phrase
from edge.advisor.editor import Editor
from edge.advisor.plan import ModelRun, Plan
from edge.errors import ModelError
from edge.exchange import Notice, Question, Reply, Status, StopReason
from edge.generation import Outcome, generate
from edge.runtimes.base import KnowsItsVocabulary
from edge.wording import notice, word

_REASONS_SAID = 2


class Answer(Protocol):
    """`finish` or `decline` is called once, from any thread."""

    question: Question
    needs_model: bool

    def finish(self, cancel: threading.Event | None = None) -> Reply:
        """Run the model if one is needed, streaming the rest of the text. Instant when none is."""

    def decline(self, status: Status) -> Reply:
        """End without the model: `busy` keeps the computed answer, and `expired` carries no verdict."""


class Refused:
    """A question that we cannot take."""

    needs_model = False

    def __init__(self, question: Question, reply: Reply) -> None:
        self.question, self._reply = question, reply

    def finish(self, cancel: threading.Event | None = None) -> Reply:
        return self._reply

    def decline(self, status: Status) -> Reply:
        return self._reply


class Begun:
    """The lead has been said by the time that this is made. `on_reply` hears of the finished reply."""

    def __init__(
        self,
        plan: Plan,
        on_text: Callable[[str], None],
        on_reply: Callable[[Reply], None],
        now: Callable[[], datetime],
        began_at: float,
    ) -> None:
        self.question, self.needs_model = plan.question, plan.run is not None
        self._plan, self._on_reply, self._now, self._began_at = plan, on_reply, now, began_at
        self._language = plan.understood.language
        self._editor = Editor(self._language, on_text)
        self._warnings = list(plan.warnings)
        self._reasons = plan.findings.reasons[:_REASONS_SAID]
        if plan.run is None or plan.run.given.grounded:
            self._editor.state(*plan.findings.lead)

    def finish(self, cancel: threading.Event | None = None) -> Reply:
        plan = self._plan
        if plan.run:
            outcome = self._run(plan.run, cancel)
        else:
            outcome = Outcome("error" if plan.failure else "complete", 0, None, plan.failure)
        self._complete()
        error = Notice(outcome.error.code, outcome.error.message) if outcome.error else None
        reply = self._reply("error" if error else "ok", outcome.stop_reason, error)
        reply = replace(reply, trimmed_chars=outcome.trimmed_chars)
        if not (cancel and cancel.is_set()):  # nobody heard it
            self._on_reply(reply)
        return reply

    def decline(self, status: Status) -> Reply:
        error = notice(self._language, Phrase(f"notices.{status}"))
        if status == "expired":  # what held then may not hold now
            reply = self._reply(status, "cancelled", error)
            return replace(reply, answer="", verdict=None, reasons=(), readings=())
        self._complete()
        return self._reply(status, "cancelled", error)

    def _run(self, run: ModelRun, cancel: threading.Event | None) -> Outcome:
        editor, reasons = self._editor, self._reasons if run.opening else ()
        check = partial(self._check, run, Checker(run.given))
        outcome = generate(
            run.runtime, run.job, partial(editor.review, check=check, opening=run.opening, reasons=reasons), cancel
        )
        codes = [*editor.faults, *([outcome.overrun] if outcome.overrun else [])]
        if editor.kept and self._out_of_its_depth(run):
            codes.append("poor_chinese")
        self._warnings += [Phrase(f"notices.{code}") for code in dict.fromkeys(codes)]
        if not (editor.offered or run.opening or outcome.error or outcome.stop_reason == "cancelled"):
            message = "The model ended without a word. Find out why with `agri-edge diagnose`."
            return replace(outcome, error=ModelError("empty_answer", message))
        return outcome

    def _check(self, run: ModelRun, checker: Checker, sentence: str, opening: str) -> str | None:
        findings = self._plan.findings
        if (fault := checker.check(sentence, opening)) or not (run.given.grounded and findings.lead):
            return fault
        # A model with no Chinese writes nonsense that no rule can tell from sense, so after us it may only quote.
        ours = word(self._language, *findings.reasons, *([findings.action] if findings.action else []))
        return "gibberish" if self._out_of_its_depth(run) and share(sentence, ours) < 0.95 else None

    def _out_of_its_depth(self, run: ModelRun) -> bool:
        return self._language == "zh" and isinstance(run.runtime, KnowsItsVocabulary) and not run.runtime.has_chinese()

    def _complete(self) -> None:
        """Say what the model did not."""
        findings, editor, run = self._plan.findings, self._editor, self._plan.run
        grounded = run is None or run.given.grounded
        if (findings.settled and grounded) or (editor.kept and not grounded):
            return
        if not editor.kept:
            self._warnings.append(Phrase("notices.computed_answer"))
            editor.state(*findings.lead)
            if not editor.text:
                editor.state(Phrase("reports.no_answer"), *reports.present(findings.situation, ()))
        if findings.action and not findings.settled:
            said = " ".join(editor.kept)
            if not gives(word(self._language, self._reasons[0]), said):
                editor.state(*self._reasons[: 1 if said else None])
            # One sentence is only the reason, unless it has the advice in it.
            if len(editor.kept) < 2 and share(word(self._language, findings.action), said) < 0.4:
                editor.state(findings.action)

    def _reply(self, status: Status, stop_reason: StopReason, error: Notice | None) -> Reply:
        plan, editor, ended_at = self._plan, self._editor, time.monotonic()
        return Reply(
            id=plan.question.id,
            status=status,
            question=plan.question.text,
            answer=editor.text,
            language=self._language,
            zone=None if plan.findings.others else plan.findings.situation.zone,
            topic=plan.understood.topic,
            verdict=plan.findings.call,
            source="model" if editor.kept else "rules",
            stop_reason=stop_reason,
            readings=plan.findings.readings,
            reasons=tuple(notice(self._language, reason) for reason in plan.findings.reasons),
            warnings=tuple(notice(self._language, warning) for warning in self._warnings),
            error=error,
            answered_at=self._now(),
            first_text_s=(editor.first_text_at or ended_at) - self._began_at,
            total_s=ended_at - self._began_at,
        )

"""`snakemake --logger rulecut`: progress, one message for a failure, and the headline scores.

Snakemake finds its plugins by this package's name, and imports them all whenever it starts.
"""

import json
import logging
import os
from dataclasses import dataclass, field
from typing import Optional

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

from rulecut.cli.progress import EVENT_MARK, Event, Progress


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    events: Optional[int] = field(  # noqa: UP045 (Snakemake reads only this form)
        default=None,
        metadata={"help": "Send the events to this file descriptor, as `rulecut run` asks."},
    )


class LogHandler(LogHandlerBase):
    """Shows the run itself, or leaves that to `rulecut run`. A dry run keeps Snakemake's words."""

    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True

    def __post_init__(self) -> None:
        events = getattr(self.settings, "events", None)
        self.pipe = os.fdopen(os.dup(events), "w", 1) if events else None
        plain = self.common_settings.dryrun or self.common_settings.verbose
        self.progress = None if self.pipe or plain else Progress()

    @property
    def writes_to_stream(self) -> bool:
        return self.progress is not None

    def emit(self, record: logging.LogRecord) -> None:
        if not (event := _event(record)):
            return
        if self.progress:
            self.progress.take(event)
        elif self.pipe:
            try:
                self.pipe.write(f"{EVENT_MARK}{json.dumps(event)}\n")
            except OSError:  # `rulecut run` was killed, and the workflow goes on.
                self.pipe = None

    def close(self) -> None:
        if self.progress:
            self.progress.conclude()
            self.progress = None
        super().close()


def _event(record: logging.LogRecord) -> Event | None:
    fields = vars(record)
    match fields.get("event"):
        case LogEvent.WORKFLOW_STARTED:
            return {"kind": "begun"}
        case LogEvent.RUN_INFO:
            return {"kind": "planned"}
        case LogEvent.JOB_INFO:
            job = {"job": fields["jobid"], "rule": fields["rule_name"], "local": fields["local"]}
            return {"kind": "started", **job, "subject": [*fields["wildcards"].values()][:1]}
        case LogEvent.JOB_FINISHED:
            return {"kind": "finished", "job": fields["job_id"]}
        case LogEvent.PROGRESS:
            return {"kind": "counted", "done": fields["done"], "total": fields["total"]}
        case LogEvent.JOB_ERROR | LogEvent.GROUP_ERROR:
            jobs = fields.get("job_error_info", [fields])
            logs = [os.path.abspath(log) for job in jobs for log in job["log"]]  # noqa: PTH100
            rule = fields.get("rule_name") or jobs[0]["rule_name"]
            return {"kind": "failed", "job": fields.get("jobid"), "rule": rule, "logs": logs}
    if "rulecut" in fields:  # The workflow's own.
        return fields["rulecut"]
    if record.levelno >= logging.ERROR:
        return {"kind": "error", "text": record.getMessage()}
    if record.levelno >= logging.WARNING:
        return {"kind": "warning", "text": record.getMessage()}
    return None

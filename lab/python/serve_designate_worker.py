"""Designate's worker, for name servers that take every change at once."""
from designate.cmd.worker import main
from designate.worker.tasks import zone

zone.SendNotify.__call__ = lambda self: True
zone.PollForZone.__call__ = lambda self: 0 if self.zone.action == "DELETE" else self.zone.serial

main()

"""What is ready to be paid, and the record of what was."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from hashlib import blake2b

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Payment, PaymentLine, Submission
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.recruiting import pay
from crowdsift.app.services.recruiting.pay import Payslip

OUT_OF_DATE = (
    "Payments have changed since that page was shown, so nothing was marked. "
    "Check the payments below before you pay anyone again."
)
_LINE = re.compile(r"([0-9]{1,18}):([0-9]{1,18}):([0-9]{1,18})")


class DueKind(StrEnum):
    BONUSES = auto()
    UNFINISHED = auto()
    BY_HAND = auto()  # Colleagues, and participants whom no list can name.


@dataclass(frozen=True)
class Due:
    """Sums that are paid together. A platform takes a list for one study at a time."""

    kind: DueKind
    study_id: str
    slips: list[Payslip]

    @property
    def total(self) -> float:
        return pay.total_unpaid_cents(self.slips) / 100

    @property
    def bonus_lines(self) -> str:
        return pay.bonus_lines(self.slips)

    @property
    def lines(self) -> list[str]:
        """For `mark_paid`: each submission, what it had been paid, and the sum shown."""
        return [f"{s.submission.id}:{s.paid_cents}:{s.unpaid_cents}" for s in self.slips]

    @property
    def fingerprint(self) -> str:
        return blake2b(" ".join(self.lines).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class PastPayment:
    payment: Payment
    sums: int
    total: float


def dues(slips: Sequence[Payslip]) -> list[Due]:
    grouped = defaultdict(list)
    for slip in slips:
        if not slip.is_due:
            continue
        if slip.platform_id:
            kind = DueKind.UNFINISHED if slip.is_unfinished else DueKind.BONUSES
            grouped[kind, slip.submission.study_id].append(slip)
        elif slip.owed:
            grouped[DueKind.BY_HAND, ""].append(slip)
    found = [Due(kind, study_id, due) for (kind, study_id), due in grouped.items()]
    return sorted(found, key=lambda due: list(DueKind).index(due.kind))


def list_as_shown(instance: Instance, campaign: Campaign, fingerprint: str) -> str:
    """The bonus list that a page showed, so that what is paid is what that page will mark."""
    for due in dues(pay.payslips(instance, campaign)):
        if due.fingerprint == fingerprint:
            return due.bonus_lines
    raise UserError("That list has changed since the page was shown. Here is the present one.")


def mark_paid(instance: Instance, campaign_id: int, lines: Sequence[str], owner: str) -> float:
    """Records the sums that a page showed, unless any was paid since. Returns their total."""
    shown = _parsed(lines)
    with instance.db.write() as session:
        campaign, now = campaigns.load(session, campaign_id), instance.clock()
        if campaign.rehearsal:
            raise UserError(f"Nobody is paid for a {campaign.simulation}.")
        slips = {slip.submission.id: slip for slip in pay.payslips_in(session, campaign, now)}
        for submission_id, (paid, cents) in shown.items():
            slip = slips.get(submission_id)
            if slip is None or slip.paid_cents != paid or not 0 < cents <= slip.earned_cents - paid:
                raise UserError(OUT_OF_DATE)
        payment = Payment(campaign_id=campaign_id, made_at=now, by_owner=owner)
        session.add(payment)
        session.flush()
        for submission_id, (_, cents) in shown.items():
            session.add(
                PaymentLine(payment_id=payment.id, submission_id=submission_id, cents=cents)
            )
    return sum(cents for _, cents in shown.values()) / 100


def undo(instance: Instance, campaign_id: int, payment_id: int) -> None:
    with instance.db.write() as session:
        payment = session.get(Payment, payment_id)
        if payment is None or payment.campaign_id != campaign_id:
            raise UserError("That payment was undone already.")
        session.delete(payment)


def past_payments(instance: Instance, campaign_id: int) -> list[PastPayment]:
    """A campaign's payments, the latest first."""
    query = (
        select(Payment, func.count(), func.total(PaymentLine.cents))
        .join(PaymentLine)
        .where(Payment.campaign_id == campaign_id)
        .group_by(col(Payment.id))
        .order_by(col(Payment.id).desc())
    )
    with instance.db.read() as session:
        return [PastPayment(made, sums, cents / 100) for made, sums, cents in session.exec(query)]


def unpaid_to(instance: Instance, worker_id: int) -> float:
    """What one person has earned and not been paid, in all campaigns."""
    theirs = select(Campaign).join(Submission).where(Submission.worker_id == worker_id).distinct()
    with instance.db.read() as session:
        slips = [
            slip
            for campaign in session.exec(theirs).all()
            for slip in pay.payslips_in(session, campaign, instance.clock(), worker_id)
        ]
    return pay.total_unpaid_cents(slips) / 100


def unpaid_in(instance: Instance, campaign: Campaign) -> float:
    """What has been earned in a campaign and not paid, unfinished work too."""
    slips = [] if campaign.rehearsal else pay.payslips(instance, campaign)
    return pay.total_unpaid_cents(slips) / 100


def _parsed(lines: Sequence[str]) -> dict[int, tuple[int, int]]:
    if not lines:
        raise UserError("Nobody was ticked, so nothing was marked.")
    shown = {}
    for line in lines:
        if not (parts := _LINE.fullmatch(line)):
            raise UserError("The form was incomplete. Reload the page and try again.")
        shown[int(parts[1])] = int(parts[2]), int(parts[3])
    return shown

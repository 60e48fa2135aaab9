"""The audit's page about a judge on the pairs of side-by-side tests."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from challenge.accounts.access import ChallengeRequest, challenge_view
from challenge.jobs.runs import OPEN_STATES, run_progress
from challenge.models import Challenge
from challenge.ui.charts import Chart, Intervals, Row
from challenge.ui.forms import errors_on, posted
from scoring.domain.audit.pairs import STAGE, askable_judges, audit_pairs, explain_choices, start_pair_run
from scoring.domain.judged_pairs import pair_studies
from scoring.maths.calibration.choices import ChoiceAudit, Share
from scoring.views.audit_charts import FLAGGED_COLOUR
from scoring.views.forms.audit import PairJudgeForm

YARDSTICK_COLOUR = 7


@challenge_view()
def pairs(request: ChallengeRequest, challenge: Challenge) -> HttpResponse:
    studies = list(pair_studies(challenge))
    judges = askable_judges() if studies else []
    form = PairJudgeForm(studies, judges, posted(request))
    if form.is_valid():
        with errors_on(form):
            start_pair_run(by=request.user, **form.cleaned_data)
            return redirect("audit-pairs", challenge.slug)
    latest = next((run for run in challenge.runs.all() if run.stages == [STAGE]), None)
    progress = run_progress(latest)[0] if latest else None
    context = {
        "form": form,
        "studies": studies,
        "judges": judges,
        "run": latest if latest and progress and (latest.state in OPEN_STATES or progress.failed) else None,
        "progress": progress,
        "audits": [
            (audit, [(each, explain_choices(each.figures), _plot(each.figures)) for each in audit.groups])
            for audit in audit_pairs(challenge)
        ],
    }
    return render(request, "scoring/audit/pairs.html", context)


def _plot(figures: ChoiceAudit) -> Chart:
    def row(label: str, share: Share, colour: int = 0) -> Row:
        value, low, high = (None if each is None else 100 * each for each in (share.value, share.low, share.high))
        return Row(label, value, low, high, colour=colour)

    rows = [row(_("First side"), figures.first_side, FLAGGED_COLOUR if figures.position_bias else 0)]
    if figures.agreement:
        rows.append(row(_("Agreement"), figures.agreement))
    if figures.one_rater is not None:
        rows.append(Row(_("Between raters"), 100 * figures.one_rater, colour=YARDSTICK_COLOUR))
    note = _("With 95% intervals. The dashed line is chance, and a tie counts as half.")
    title = _("Position bias and agreement")
    return Intervals(title, rows, domain=(0, 100), reference=50, digits=0, unit="%", note=note)

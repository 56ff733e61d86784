"""The Reports screen, and the printable report page."""

from flask import Response

from portal.core.actor import Actor
from portal.gates.releases import find_release_links, list_run_releases
from portal.gates.run_usage import describe_gate_use
from portal.runs.models import Report
from portal.runs.reports.queries import list_reports
from portal.runs.schemas import ReportSearch
from portal.web.support.responses import parse_query, render_page
from portal.web.support.routing import PageRouter

router = PageRouter("reports", "reports")


@router("GET /reports")
def show_reports(actor: Actor) -> Response:
    search = parse_query(ReportSearch)
    runs = list_reports(actor, search)
    release_links = find_release_links(actor, runs.items)
    return render_page("runs/reports/index.html", runs=runs, release_links=release_links, search=search)


@router("GET /reports/<report_id>")
def show_report(actor: Actor, report: Report) -> Response:
    return render_page(
        "runs/reports/show.html",
        stored_report=report,
        report=report.content,
        run=report.run,
        gate_use=describe_gate_use(report.run),
        release_links=list_run_releases(actor, report.run),
    )

package dev.weir.replay;

import dev.weir.chart.BarChart;
import dev.weir.chart.ChartColour;
import dev.weir.chart.HtmlPage;
import dev.weir.log.SkippedLogLines;
import dev.weir.replay.ReplayReport.BreakerRow;
import dev.weir.replay.ReplayReport.LimitRow;
import dev.weir.replay.ReplayReport.RouteRow;
import dev.weir.report.ReportTable;
import dev.weir.report.ReportValueFormatter;
import java.util.Comparator;
import java.util.List;

/** A report as one page, with charts. */
final class ReplayHtmlReport {
  private static final int MOST_CHARTS = 6;

  private final ReplayReport report;
  private final ReplayCharts charts;
  private final HtmlPage page;

  /** Whether there are counts over time for each route and limit. */
  private final boolean detailed;

  private ReplayHtmlReport(ReplayReport report, ReplayTimeline history) {
    this.report = report;
    this.charts = new ReplayCharts(history);
    this.page = new HtmlPage("Replay of " + report.policy());
    this.detailed = report.span() != null && history.isComplete();
  }

  static String write(ReplayReport report, ReplayTimeline history) {
    ReplayHtmlReport html = new ReplayHtmlReport(report, history);
    html.summary();
    if (report.comparison() != null) {
      html.comparison(report.comparison());
    }
    html.routes();
    html.limits();
    html.clients();
    html.breakers();
    html.skipped(report.skipped());
    return html.page.toHtml();
  }

  private void summary() {
    page.paragraph(ReplayTables.extent(report) + ". Times are in UTC.");
    if (!report.damage().isEmpty()) {
      page.paragraph("This report covers only what could be read:").list(report.damage());
    }
    page.table(ReplayTables.totals(report));
    if (report.span() != null) {
      page.chart(charts.requests("All requests", ReplayTimeline.ALL));
    }
    if (report.span() != null && !detailed) {
      page.paragraph("The log involves too many routes or limits to chart them one by one.");
    }
    List<String> notes = ReplayTables.notes(report);
    if (!notes.isEmpty()) {
      page.heading("Notes").list(notes);
    }
  }

  private void comparison(PolicyComparison comparison) {
    page.heading(ReplayTables.change(report, comparison));
    page.list(ReplayTables.gainsAndLosses(report, comparison));
    page.table(ReplayTables.sideBySide(report, comparison));
    if (comparison.gained() + comparison.lost() > 0) {
      page.chart(charts.changes(comparison.other().policy(), report.policy()));
    }
    page.table(ReplayTables.routeChanges(report, comparison));
    side("Who gains most with " + report.policy(), ChartColour.GREEN, comparison.gainers());
    side("Who loses most with " + report.policy(), ChartColour.RED, comparison.losers());
  }

  private void side(String title, ChartColour colour, PolicyComparison.ChangedClients clients) {
    BarChart bars = new BarChart(title);
    for (PolicyComparison.ClientChange client : clients.most()) {
      String detail =
          "%s gained, %s lost"
              .formatted(
                  ReportValueFormatter.number(client.gained()),
                  ReportValueFormatter.number(client.lost()));
      bars.bar(client.client(), detail, colour, Math.abs(client.net()));
    }
    if (clients.count() > 0) {
      page.chart(bars);
    }
  }

  private void routes() {
    section("Routes", ReplayTables.routes(report));
    List<RouteRow> used =
        report.routes().stream().filter(route -> route.allowed() + route.refused() > 0).toList();
    if (detailed && used.size() > 1) {
      used.stream()
          .sorted(
              Comparator.comparingLong((RouteRow route) -> route.refused() + route.shadowRefused())
                  .thenComparingLong(RouteRow::allowed)
                  .reversed())
          .limit(MOST_CHARTS)
          .forEach(route -> page.chart(charts.requests("Route " + route.name(), route.name())));
    }
  }

  private void limits() {
    section("Limits", ReplayTables.limits(report, false), ReplayTables.limits(report, true));
    List<LimitRow> refusing =
        report.limits().stream()
            .filter(limit -> limit.refused() > 0)
            .sorted(Comparator.comparingLong(LimitRow::refused).reversed())
            .toList();
    if (detailed && !refusing.isEmpty()) {
      page.chart(charts.refusals(refusing));
    }
  }

  private void clients() {
    if (!report.mostRefused().isEmpty()) {
      BarChart bars = new BarChart("Refusals, by client and limit");
      for (ReplayReport.RefusedClientRow row : report.mostRefused()) {
        ChartColour colour = row.shadow() ? ChartColour.PURPLE : ChartColour.RED;
        bars.bar(row.client(), ReplayTables.refuser(row), colour, row.refused());
      }
      heading("Most refused clients").chart(bars);
    }
    if (!report.flagged().isEmpty()) {
      heading("Flagged clients").list(ReplayTables.flagged(report));
    }
  }

  private void breakers() {
    section("Breakers", ReplayTables.breakers(report), ReplayTables.spells(report));
    report.breakers().stream()
        .filter(breaker -> detailed && breaker.opened() > 0)
        .sorted(Comparator.comparingLong(BreakerRow::refused).reversed())
        .limit(MOST_CHARTS)
        .forEach(breaker -> page.chart(charts.breaker(breaker)));
    section("Fallbacks", ReplayTables.fallbacks(report));
  }

  private void skipped(SkippedLogLines skipped) {
    if (skipped.total() > 0) {
      page.heading("Skipped lines");
    }
    skipped
        .counts()
        .forEach(
            (skip, count) ->
                page.paragraph(ReportValueFormatter.count(count, "line") + ": " + skip.cause())
                    .list(
                        skipped.examples().stream()
                            .filter(example -> example.skip() == skip)
                            .map(line -> line.file() + ":" + line.line() + ": " + line.excerpt())
                            .toList()));
  }

  /** Where there are two policies, each heading says whose figures follow. */
  private HtmlPage heading(String text) {
    return page.heading(text + (report.comparison() == null ? "" : " under " + report.policy()));
  }

  private void section(String heading, ReportTable... tables) {
    if (List.of(tables).stream().anyMatch(table -> !table.rows().isEmpty())) {
      heading(heading);
      List.of(tables).forEach(page::table);
    }
  }
}

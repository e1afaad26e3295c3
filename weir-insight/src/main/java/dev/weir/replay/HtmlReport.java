package dev.weir.replay;

import dev.weir.chart.BarChart;
import dev.weir.chart.Colour;
import dev.weir.chart.Page;
import dev.weir.log.SkippedLines;
import dev.weir.replay.Report.BreakerRow;
import dev.weir.replay.Report.LimitRow;
import dev.weir.replay.Report.RouteRow;
import dev.weir.report.Table;
import dev.weir.report.Words;
import java.util.Comparator;
import java.util.List;

/** A report as one page, with charts. */
final class HtmlReport {
  private static final int MOST_CHARTS = 6;

  private final Report report;
  private final Charts charts;
  private final Page page;

  /** Whether there are counts over time for each route and limit. */
  private final boolean detailed;

  private HtmlReport(Report report, History history) {
    this.report = report;
    this.charts = new Charts(history);
    this.page = new Page("Replay of " + report.policy());
    this.detailed = report.span() != null && history.isComplete();
  }

  static String write(Report report, History history) {
    HtmlReport html = new HtmlReport(report, history);
    html.summary();
    if (report.comparison() != null) {
      html.comparison(report.comparison());
    }
    html.routes();
    html.limits();
    html.callers();
    html.breakers();
    html.skipped(report.skipped());
    return html.page.toHtml();
  }

  private void summary() {
    page.paragraph(Tables.extent(report) + ". Times are in UTC.");
    if (!report.damage().isEmpty()) {
      page.paragraph("This report covers only what could be read:").list(report.damage());
    }
    page.table(Tables.totals(report));
    if (report.span() != null) {
      page.chart(charts.requests("All requests", History.ALL));
    }
    if (report.span() != null && !detailed) {
      page.paragraph("The log meets too many routes or limits to chart them one by one.");
    }
    List<String> notes = Tables.notes(report);
    if (!notes.isEmpty()) {
      page.heading("Notes").list(notes);
    }
  }

  private void comparison(Comparison comparison) {
    page.heading(Tables.change(report, comparison));
    page.list(Tables.gainsAndLosses(report, comparison));
    page.table(Tables.sideBySide(report, comparison));
    if (comparison.gained() + comparison.lost() > 0) {
      page.chart(charts.changes(comparison.other().policy(), report.policy()));
    }
    page.table(Tables.routeChanges(report, comparison));
    side("Who gains most with " + report.policy(), Colour.GREEN, comparison.gainers());
    side("Who loses most with " + report.policy(), Colour.RED, comparison.losers());
  }

  private void side(String title, Colour colour, Comparison.Callers callers) {
    BarChart bars = new BarChart(title);
    for (Comparison.CallerChange caller : callers.most()) {
      String detail =
          "%s gained, %s lost"
              .formatted(Words.number(caller.gained()), Words.number(caller.lost()));
      bars.bar(caller.caller(), detail, colour, Math.abs(caller.net()));
    }
    if (callers.count() > 0) {
      page.chart(bars);
    }
  }

  private void routes() {
    section("Routes", Tables.routes(report));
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
    section("Limits", Tables.limits(report, false), Tables.limits(report, true));
    List<LimitRow> refusing =
        report.limits().stream()
            .filter(limit -> limit.refused() > 0)
            .sorted(Comparator.comparingLong(LimitRow::refused).reversed())
            .toList();
    if (detailed && !refusing.isEmpty()) {
      page.chart(charts.refusals(refusing));
    }
  }

  private void callers() {
    if (!report.mostRefused().isEmpty()) {
      BarChart bars = new BarChart("Refusals, by caller and limit");
      for (Report.CallerRow row : report.mostRefused()) {
        Colour colour = row.shadow() ? Colour.PURPLE : Colour.RED;
        bars.bar(row.caller(), Tables.refuser(row), colour, row.refused());
      }
      heading("Most refused callers").chart(bars);
    }
    if (!report.flagged().isEmpty()) {
      heading("Flagged callers").list(Tables.flagged(report));
    }
  }

  private void breakers() {
    section("Breakers", Tables.breakers(report), Tables.spells(report));
    report.breakers().stream()
        .filter(breaker -> detailed && breaker.opened() > 0)
        .sorted(Comparator.comparingLong(BreakerRow::refused).reversed())
        .limit(MOST_CHARTS)
        .forEach(breaker -> page.chart(charts.breaker(breaker)));
    section("Fallbacks", Tables.fallbacks(report));
  }

  private void skipped(SkippedLines skipped) {
    if (skipped.total() > 0) {
      page.heading("Skipped lines");
    }
    skipped
        .counts()
        .forEach(
            (skip, count) ->
                page.paragraph(Words.count(count, "line") + ": " + skip.cause())
                    .list(
                        skipped.examples().stream()
                            .filter(example -> example.skip() == skip)
                            .map(line -> line.file() + ":" + line.line() + ": " + line.excerpt())
                            .toList()));
  }

  /** Where there are two policies, each heading says whose figures follow. */
  private Page heading(String text) {
    return page.heading(text + (report.comparison() == null ? "" : " under " + report.policy()));
  }

  private void section(String heading, Table... tables) {
    if (List.of(tables).stream().anyMatch(table -> !table.rows().isEmpty())) {
      heading(heading);
      List.of(tables).forEach(page::table);
    }
  }
}

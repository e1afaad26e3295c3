package dev.weir.forecast;

import dev.weir.report.ReportTable;
import java.util.List;

/** A back-test for a terminal. */
final class ForecastTextReport {
  private ForecastTextReport() {}

  static String write(Backtest test, List<String> notes) {
    ForecastSummary summary = new ForecastSummary(test);
    StringBuilder text = new StringBuilder(summary.extent()).append('\n');
    notes.forEach(note -> text.append(note).append('\n'));
    return text
        + section(summary.models())
        + section(summary.alarms())
        + section(summary.forecast())
        + "\n"
        + TextPlot.draw(test);
  }

  private static String section(ForecastSummary.SummarySection section) {
    ReportTable table = section.table();
    String lead = "\n" + section.title() + "\n" + section.lead().indent(2);
    return table.rows().isEmpty() ? lead : lead + "\n" + table.toText().indent(2);
  }
}

package dev.weir.forecast;

import dev.weir.chart.ChartColour;
import dev.weir.chart.HtmlPage;
import dev.weir.chart.TimeChart;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** A back-test as a page: the forecast close up, then the whole series with its alarms. */
final class ForecastHtmlReport {
  private static final int CLOSE_UP_STEPS = 200;

  private ForecastHtmlReport() {}

  static String write(Backtest test, String name, List<String> notes) {
    ForecastSummary summary = new ForecastSummary(test);
    HtmlPage page = new HtmlPage("Forecast of " + name).paragraph(summary.extent());
    notes.forEach(page::paragraph);
    int closeUp = Math.max(CLOSE_UP_STEPS, 3 * test.horizon());
    section(
        page,
        summary.forecast(),
        chart(test, "The end", Math.max(0, test.series().size() - closeUp)));
    section(page, summary.models(), chart(test, "The reported stretch", test.reported().from()));
    section(page, summary.alarms(), chart(test, "The whole series", 0));
    return page.toHtml();
  }

  private static void section(
      HtmlPage page, ForecastSummary.SummarySection section, TimeChart chart) {
    page.heading(section.title()).paragraph(section.lead()).chart(chart).table(section.table());
  }

  private static TimeChart chart(Backtest test, String title, int from) {
    TimeSeries series = test.series();
    ModelForecasts track = test.chosen();
    int size = series.size();
    int end = size + test.horizon();
    BitSet alarmed = new BitSet();
    test.alarms().forEach(alarm -> alarmed.set(alarm.first(), alarm.last() + 1));
    IntToDoubleFunction outside = i -> track.outside(i) ? series.value(i) : Double.NaN;
    return new TimeChart(title, series.millisAt(from), series.stepMillis())
        .band(
            "95% interval",
            ChartColour.BLUE,
            values(from, end, i -> track.at(i).low()),
            values(from, end, i -> track.at(i).high()))
        .line("value", ChartColour.GREY, values(from, size, series::value))
        .line("forecast", ChartColour.BLUE, values(from, end, i -> track.at(i).expected()))
        .marks("outside", ChartColour.ORANGE, values(from, size, outside))
        .marks(
            "in an alarm",
            ChartColour.RED,
            values(from, size, i -> alarmed.get(i) ? outside.applyAsDouble(i) : Double.NaN));
  }

  private static double[] values(int from, int to, IntToDoubleFunction value) {
    return IntStream.range(from, to).mapToDouble(value).toArray();
  }
}

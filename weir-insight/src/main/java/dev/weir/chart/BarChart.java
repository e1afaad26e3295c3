package dev.weir.chart;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Counts as bars, one to a row of a table, in the order given. */
public final class BarChart {
  private record Bar(String label, String detail, ChartColour colour, long count) {}

  private final String title;
  private final List<Bar> bars = new ArrayList<>();

  public BarChart(String title) {
    this.title = title;
  }

  public BarChart bar(String label, String detail, ChartColour colour, long count) {
    bars.add(new Bar(label, detail, colour, count));
    return this;
  }

  String toHtml() {
    long most = Math.max(1, bars.stream().mapToLong(Bar::count).max().orElse(0));
    StringBuilder rows = new StringBuilder();
    for (Bar bar : bars) {
      rows.append(
          String.format(
              Locale.ROOT,
              """
              <tr><td style="width: 22%%">%s</td><td>%s</td><td class="number">%,d</td><td style="width: 45%%">\
              <div class="%s" style="width: %.1f%%; height: .9rem; background: currentColor; opacity: .8">\
              </div></td></tr>
              """,
              HtmlPage.escape(bar.label),
              HtmlPage.escape(bar.detail),
              bar.count,
              bar.colour.cssClass(),
              100.0 * bar.count / most));
    }
    return """
        <figure><figcaption><b>%s</b></figcaption>
        <table style="width: 100%%">
        %s</table></figure>
        """
        .formatted(HtmlPage.escape(title), rows);
  }
}

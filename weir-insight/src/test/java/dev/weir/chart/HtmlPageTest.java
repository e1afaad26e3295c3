package dev.weir.chart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.report.ReportTable;
import java.util.List;
import org.junit.jupiter.api.Test;

class HtmlPageTest {
  private static final long MINUTE = 60_000;

  @Test
  void everyStringIsShownAsText() {
    String text = "\"><script>&";
    String html =
        new HtmlPage(text)
            .heading(text)
            .paragraph(text)
            .list(List.of(text))
            .table(new ReportTable(List.of(text), List.of(List.of(text)), 1))
            .chart(new TimeChart(text, 0, MINUTE).line(text, ChartColour.BLUE, new double[] {1, 2}))
            .toHtml();

    assertThat(html).doesNotContain("<script").contains("<h1>&quot;&gt;&lt;script&gt;&amp;</h1>");
  }

  @Test
  void aGapBreaksALine() {
    double[] values = {0, 5, Double.NaN, 10, 10};

    assertThat(new TimeChart("", 0, MINUTE).line("", ChartColour.BLUE, values).toHtml())
        .contains("M76.0,254.0h0L287.0,132.0M709.0,10.0h0L920.0,10.0");
  }

  @Test
  void anAreaIsStackedOnTheOneBefore() {
    TimeChart chart =
        new TimeChart("", 0, MINUTE)
            .stack("", ChartColour.GREEN, new double[] {5, 5})
            .stack("", ChartColour.RED, new double[] {5, Double.NaN});

    assertThat(chart.toHtml()).contains("red\" d=\"M920.0,132.0 76.0,132.0 76.0,10.0 920.0,132.0Z");
  }

  @Test
  void aLongSeriesKeepsItsSpikeInASmallFile() {
    double[] values = new double[200_000];
    values[123_457] = 1000;

    String html = new TimeChart("", 0, MINUTE).line("", ChartColour.BLUE, values).toHtml();

    assertThat(html).hasSizeLessThan(30_000).contains(",10.0L").contains(">1,000<");
  }

  @Test
  void aChartOfNothingOrOfOnePointIsStillDrawn() {
    for (double[] values : new double[][] {{}, {0}, {Double.NaN}, {-3}}) {
      TimeChart chart = new TimeChart("", 0, MINUTE).band("", ChartColour.BLUE, values, values);

      assertThat(chart.toHtml()).contains("<svg").doesNotContain("NaN", "Infinity");
    }
  }
}

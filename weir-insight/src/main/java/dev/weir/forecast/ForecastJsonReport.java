package dev.weir.forecast;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.List;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** A back-test for programs. A figure that cannot be given is null. */
final class ForecastJsonReport {
  /** Fewer than a double has, which hides the rounding on the way to roots and back. */
  private static final MathContext DIGITS = new MathContext(12);

  private final JsonGenerator out;
  private final Backtest test;
  private final TimeSeries series;

  private ForecastJsonReport(JsonGenerator out, Backtest test) {
    this.out = out;
    this.test = test;
    series = test.series();
  }

  static String write(Backtest test, List<String> notes) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      new ForecastJsonReport(out, test).report(notes);
    }
    return text.toString();
  }

  private void report(List<String> notes) {
    out.writeStartObject();
    out.writeStringProperty("chosen", test.chosen().model().label());
    out.writeObjectPropertyStart("backtest");
    test.tracks().forEach(this::model);
    out.writeEndObject();
    stretch("chosen_on", test.choosing());
    stretch("reported_on", test.reported());
    stretch("series", new Backtest.StepRange(0, series.size()));
    out.writeNumberProperty("step_ms", series.stepMillis());
    out.writeNumberProperty("horizon_ms", test.horizon() * series.stepMillis());
    out.writeNumberProperty("interval", ForecastEstimate.LEVEL);
    out.writeNumberProperty("seed", test.seed());
    out.writeArrayPropertyStart("forecast");
    for (int lead = 0; lead < test.horizon(); lead++) {
      point(series.size() + lead);
    }
    out.writeEndArray();
    out.writeArrayPropertyStart("alarms");
    test.alarms().forEach(this::alarm);
    out.writeEndArray();
    out.writeArrayPropertyStart("outside");
    for (int step : test.outside()) {
      point(step);
    }
    out.writeEndArray();
    out.writeArrayPropertyStart("notes");
    notes.forEach(out::writeString);
    out.writeEndArray();
    out.writeEndObject();
  }

  private void model(ModelForecasts track) {
    ModelForecasts.ForecastAccuracy score = test.reportedScore(track);
    out.writeObjectPropertyStart(track.model().label());
    number("mae", score.mae());
    number("of_naive", test.againstBaseline(track));
    number("earlier_mae", test.choosingScore(track).mae());
    number("coverage", score.coverage());
    number("interval_width", score.width());
    out.writeStringProperty("using", track.description());
    out.writeEndObject();
  }

  private void stretch(String name, Backtest.StepRange stretch) {
    int known = series.slice(stretch.from(), stretch.to()).known();
    out.writeObjectPropertyStart(name);
    time("from", stretch.from());
    time("to", stretch.to() - 1);
    out.writeNumberProperty("points", known);
    out.writeNumberProperty("missing", stretch.to() - stretch.from() - known);
    out.writeEndObject();
  }

  private void alarm(ForecastAlarm alarm) {
    out.writeStartObject();
    time("from", alarm.first());
    time("to", alarm.last());
    out.writeNumberProperty("points", alarm.points());
    out.writeName("worst");
    point(alarm.worst());
    out.writeEndObject();
  }

  private void point(int step) {
    ForecastEstimate estimate = test.chosen().at(step);
    out.writeStartObject();
    time("time", step);
    if (step < series.size()) {
      out.writeNumberProperty("value", series.value(step));
    }
    number("expected", estimate.expected());
    number("low", estimate.low());
    number("high", estimate.high());
    out.writeEndObject();
  }

  private void time(String name, int step) {
    out.writeStringProperty(name, Instant.ofEpochMilli(series.millisAt(step)).toString());
  }

  private void number(String name, double value) {
    if (Double.isFinite(value)) {
      out.writeNumberProperty(name, new BigDecimal(value, DIGITS).doubleValue());
    } else {
      out.writeNullProperty(name);
    }
  }
}

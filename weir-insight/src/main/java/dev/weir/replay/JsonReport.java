package dev.weir.replay;

import dev.weir.log.Skip;
import dev.weir.log.SkippedLines;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * A report for programs. {@code refused} is always real refusals; shadow has a field of its own.
 */
final class JsonReport {
  private final JsonGenerator out;

  private JsonReport(JsonGenerator out) {
    this.out = out;
  }

  static String write(Report report) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      new JsonReport(out).report(report);
    }
    return text.toString();
  }

  private void report(Report report) {
    out.writeStartObject();
    out.writeNumberProperty("lines", report.lines());
    out.writeNumberProperty("skipped", report.skipped().total());
    out.writeNumberProperty("unrouted", report.unrouted());
    counts(report.total());
    if (report.span() != null) {
      out.writeStringProperty("from", report.span().first().toString());
      out.writeStringProperty("to", report.span().last().toString());
    }
    out.writeObjectPropertyStart("routes");
    for (Report.RouteRow route : report.routes()) {
      out.writeObjectPropertyStart(route.name());
      counts(route);
      out.writeEndObject();
    }
    out.writeEndObject();
    limits(report.limits());
    callers(report.mostRefused());
    skipped(report.skipped());
    strings("notes", report.notes());
    strings("errors", report.damage());
    out.writeEndObject();
  }

  private void counts(Report.RouteRow row) {
    out.writeNumberProperty("allowed", row.allowed());
    out.writeNumberProperty("delayed", row.delayed());
    refusals(row.refused(), row.shadowRefused());
  }

  private void refusals(long refused, long shadowRefused) {
    out.writeNumberProperty("refused", refused);
    out.writeNumberProperty("shadow_refused", shadowRefused);
  }

  private void limits(List<Report.LimitRow> limits) {
    out.writeObjectPropertyStart("limits");
    for (Report.LimitRow limit : limits) {
      out.writeObjectPropertyStart(limit.name());
      out.writeStringProperty("mode", limit.shadow() ? "shadow" : "enforce");
      out.writeNumberProperty("allowed", limit.allowed());
      out.writeNumberProperty("delayed", limit.delayed());
      refusals(limit.shadow() ? 0 : limit.refused(), limit.shadow() ? limit.refused() : 0);
      out.writeEndObject();
    }
    out.writeEndObject();
  }

  private void callers(List<Report.CallerRow> callers) {
    out.writeArrayPropertyStart("most_refused");
    for (Report.CallerRow caller : callers) {
      out.writeStartObject();
      out.writeStringProperty("caller", caller.caller());
      out.writeStringProperty("limit", caller.limit());
      refusals(caller.shadow() ? 0 : caller.refused(), caller.shadow() ? caller.refused() : 0);
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  private void skipped(SkippedLines skipped) {
    out.writeObjectPropertyStart("skipped_by_cause");
    skipped.counts().forEach((skip, count) -> out.writeNumberProperty(code(skip), count));
    out.writeEndObject();
    out.writeArrayPropertyStart("skipped_examples");
    for (SkippedLines.Example example : skipped.examples()) {
      out.writeStartObject();
      out.writeStringProperty("file", example.file());
      out.writeNumberProperty("line", example.line());
      out.writeStringProperty("cause", code(example.skip()));
      out.writeStringProperty("text", example.excerpt());
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  private static String code(Skip skip) {
    return skip.name().toLowerCase(Locale.ROOT);
  }

  private void strings(String name, List<String> values) {
    out.writeArrayPropertyStart(name);
    values.forEach(out::writeString);
    out.writeEndArray();
  }
}

package dev.weir.replay;

import dev.weir.log.LogLineSkipReason;
import dev.weir.log.SkippedLogLines;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * A report for programs. {@code refused} is always real refusals; shadow has a field of its own.
 */
final class ReplayJsonReport {
  private final JsonGenerator out;

  private ReplayJsonReport(JsonGenerator out) {
    this.out = out;
  }

  static String write(ReplayReport report) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      new ReplayJsonReport(out).report(report);
    }
    return text.toString();
  }

  private void report(ReplayReport report) {
    out.writeStartObject();
    figures(report);
    if (report.span() != null) {
      out.writeStringProperty("from", report.span().first().toString());
      out.writeStringProperty("to", report.span().last().toString());
    }
    skipped(report.skipped());
    strings("errors", report.damage());
    PolicyComparison comparison = report.comparison();
    if (comparison != null) {
      out.writeObjectPropertyStart("against");
      figures(comparison.other());
      out.writeEndObject();
      change(report.policy(), comparison);
    }
    out.writeEndObject();
  }

  /** All that depends on the policy. */
  private void figures(ReplayReport report) {
    out.writeStringProperty("policy", report.policy());
    out.writeNumberProperty("lines", report.lines());
    out.writeNumberProperty("skipped", report.undecided());
    out.writeNumberProperty("unrouted", report.unrouted());
    counts(report.total());
    out.writeObjectPropertyStart("routes");
    for (ReplayReport.RouteRow route : report.routes()) {
      out.writeObjectPropertyStart(route.name());
      counts(route);
      out.writeEndObject();
    }
    out.writeEndObject();
    limits(report.limits());
    breakers(report.breakers());
    fallbacks(report.fallbacks());
    clients(report.mostRefused());
    flagged(report.flagged());
    strings("notes", report.notes());
  }

  private void change(String policy, PolicyComparison comparison) {
    out.writeObjectPropertyStart("change");
    out.writeStringProperty("from_policy", comparison.other().policy());
    out.writeStringProperty("to_policy", policy);
    gains(comparison.gained(), comparison.lost());
    out.writeNumberProperty("uncompared", comparison.uncompared());
    out.writeObjectPropertyStart("routes");
    for (PolicyComparison.RouteChange route : comparison.routes()) {
      out.writeObjectPropertyStart(route.route());
      gains(route.gained(), route.lost());
      out.writeEndObject();
    }
    out.writeEndObject();
    side("callers_better_off", "gainers", comparison.gainers());
    side("callers_worse_off", "losers", comparison.losers());
    strings("notes", comparison.notes());
    out.writeEndObject();
  }

  private void side(String countName, String listName, PolicyComparison.ChangedClients clients) {
    out.writeNumberProperty(countName, clients.count());
    out.writeArrayPropertyStart(listName);
    for (PolicyComparison.ClientChange client : clients.most()) {
      out.writeStartObject();
      out.writeStringProperty("caller", client.client());
      gains(client.gained(), client.lost());
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  private void gains(long gained, long lost) {
    out.writeNumberProperty("gained", gained);
    out.writeNumberProperty("lost", lost);
  }

  private void breakers(List<ReplayReport.BreakerRow> breakers) {
    out.writeObjectPropertyStart("breakers");
    for (ReplayReport.BreakerRow breaker : breakers) {
      out.writeObjectPropertyStart(breaker.route());
      out.writeNumberProperty("opened", breaker.opened());
      out.writeNumberProperty("refused", breaker.refused());
      out.writeNumberProperty("spells", breaker.spells());
      out.writeArrayPropertyStart("first_spells");
      for (ReplayReport.OpenPeriod spell : breaker.firstSpells()) {
        out.writeStartObject();
        out.writeStringProperty("from", spell.from().toString());
        if (spell.to() != null) {
          out.writeStringProperty("to", spell.to().toString());
        }
        out.writeStringProperty("cause", spell.cause());
        out.writeNumberProperty("opened", spell.opened());
        out.writeEndObject();
      }
      out.writeEndArray();
      out.writeEndObject();
    }
    out.writeEndObject();
  }

  private void fallbacks(List<ReplayReport.FallbackRow> fallbacks) {
    out.writeObjectPropertyStart("fallbacks");
    for (ReplayReport.FallbackRow row : fallbacks) {
      out.writeObjectPropertyStart(row.route());
      out.writeNumberProperty("while_open", row.whileOpen());
      out.writeNumberProperty("after_failure", row.afterFailure());
      strings("first_lines", row.firstLines());
      out.writeEndObject();
    }
    out.writeEndObject();
  }

  private void counts(ReplayReport.RouteRow row) {
    out.writeNumberProperty("allowed", row.allowed());
    out.writeNumberProperty("delayed", row.delayed());
    refusals(row.refused(), row.shadowRefused());
  }

  private void refusals(long refused, long shadowRefused) {
    out.writeNumberProperty("refused", refused);
    out.writeNumberProperty("shadow_refused", shadowRefused);
  }

  private void limits(List<ReplayReport.LimitRow> limits) {
    out.writeObjectPropertyStart("limits");
    for (ReplayReport.LimitRow limit : limits) {
      out.writeObjectPropertyStart(limit.name());
      out.writeStringProperty("mode", limit.shadow() ? "shadow" : "enforce");
      out.writeNumberProperty("allowed", limit.allowed());
      out.writeNumberProperty("delayed", limit.delayed());
      refusals(limit.shadow() ? 0 : limit.refused(), limit.shadow() ? limit.refused() : 0);
      out.writeEndObject();
    }
    out.writeEndObject();
  }

  private void clients(List<ReplayReport.RefusedClientRow> clients) {
    out.writeArrayPropertyStart("most_refused");
    for (ReplayReport.RefusedClientRow client : clients) {
      out.writeStartObject();
      out.writeStringProperty("caller", client.client());
      out.writeStringProperty("limit", client.limit());
      refusals(client.shadow() ? 0 : client.refused(), client.shadow() ? client.refused() : 0);
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  private void flagged(List<FlaggedClients.FlaggedClientRow> clients) {
    out.writeArrayPropertyStart("flagged");
    for (FlaggedClients.FlaggedClientRow client : clients) {
      out.writeStartObject();
      out.writeStringProperty("caller", client.client());
      out.writeStringProperty("first", client.first().toString());
      out.writeNumberProperty("flags", client.flags());
      out.writeNumberProperty("over_limit", client.refused());
      out.writeStringProperty("reason", client.reason());
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  private void skipped(SkippedLogLines skipped) {
    out.writeObjectPropertyStart("skipped_by_cause");
    skipped.counts().forEach((skip, count) -> out.writeNumberProperty(code(skip), count));
    out.writeEndObject();
    out.writeArrayPropertyStart("skipped_examples");
    for (SkippedLogLines.SkippedLine example : skipped.examples()) {
      out.writeStartObject();
      out.writeStringProperty("file", example.file());
      out.writeNumberProperty("line", example.line());
      out.writeStringProperty("cause", code(example.skip()));
      out.writeStringProperty("text", example.excerpt());
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  private static String code(LogLineSkipReason skip) {
    return skip.name().toLowerCase(Locale.ROOT);
  }

  private void strings(String name, List<String> values) {
    out.writeArrayPropertyStart(name);
    values.forEach(out::writeString);
    out.writeEndArray();
  }
}

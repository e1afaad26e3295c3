package dev.weir.suggest;

import java.io.StringWriter;
import java.util.List;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** A suggestion for programs. Routes and limits go by the names that a replay reports. */
final class SuggestionJsonReport {
  private static final int CLIENTS_NAMED = 10;

  private final JsonGenerator out;

  private SuggestionJsonReport(JsonGenerator out) {
    this.out = out;
  }

  static String write(Suggestion suggestion, String policy) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      new SuggestionJsonReport(out).suggestion(suggestion, policy);
    }
    return text.toString();
  }

  private void suggestion(Suggestion suggestion, String policy) {
    Suggestion.LogSummary log = suggestion.log;
    out.writeStartObject();
    out.writeNumberProperty("lines", log.lines());
    out.writeNumberProperty("skipped", log.lines() - log.requests());
    out.writeStringProperty("from", log.from().toString());
    out.writeStringProperty("to", log.to().toString());
    out.writeNumberProperty("callers", log.clients());
    out.writeNumberProperty("suspects", log.suspects());
    out.writeObjectPropertyStart("routes");
    suggestion.routes.forEach(this::route);
    out.writeEndObject();
    out.writeObjectPropertyStart("limits");
    suggestion.limits().forEach(this::limit);
    out.writeEndObject();
    strings("notes", suggestion.site.notes());
    out.writeStringProperty("policy", policy);
    out.writeEndObject();
  }

  private void route(Suggestion.SuggestedRoute route) {
    out.writeObjectPropertyStart(route.choice().name());
    strings("paths", route.choice().paths());
    out.writeNumberProperty("requests", route.requests());
    out.writeNumberProperty("callers", route.clients());
    strings("notes", route.level().notes());
    out.writeEndObject();
  }

  private void limit(Suggestion.SuggestedLimit limit) {
    SuggestedLimitChooser.ChosenLimit choice = limit.choice();
    out.writeObjectPropertyStart(limit.fullName());
    out.writeStringProperty("rate", choice.rate());
    out.writeNumberProperty("ordinary_callers", choice.ordinary().clients());
    out.writeNumberProperty("busiest", choice.ordinary().busiest());
    out.writeNumberProperty("median", choice.ordinary().median());
    out.writeNumberProperty("suspects", choice.tally().suspects);
    out.writeNumberProperty("far_beyond", choice.ordinary().beyond());
    out.writeNumberProperty("refused", limit.refusals().requests());
    out.writeArrayPropertyStart("most_refused");
    for (PredictedRefusals.ClientRefusals row :
        limit.refusals().clients().stream().limit(CLIENTS_NAMED).toList()) {
      out.writeStartObject();
      out.writeStringProperty("caller", row.client());
      out.writeNumberProperty("refused", row.refused());
      out.writeEndObject();
    }
    out.writeEndArray();
    out.writeEndObject();
  }

  private void strings(String name, List<String> values) {
    out.writeArrayPropertyStart(name);
    values.forEach(out::writeString);
    out.writeEndArray();
  }
}

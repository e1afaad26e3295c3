package dev.weir.tune;

import dev.weir.tune.TuningResult.MethodResult;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** A tuning for programs. */
final class TuningJsonReport {
  private final JsonGenerator out;
  private final TuningResult tuning;

  private TuningJsonReport(JsonGenerator out, TuningResult tuning) {
    this.out = out;
    this.tuning = tuning;
  }

  static String write(TuningResult tuning) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      new TuningJsonReport(out, tuning).whole();
    }
    return text.toString();
  }

  private void whole() {
    out.writeStartObject();
    out.writeStringProperty("chosen", tuning.chosen.method().key);
    numbers("changes", tuning.chosen, tuning.changed());
    out.writeObjectPropertyStart("methods");
    tuning.entrants.forEach(this::entrant);
    out.writeEndObject();
    terms(tuning.terms);
    out.writeObjectPropertyStart("left");
    tuning.left.forEach(out::writeStringProperty);
    out.writeEndObject();
    strings("notes", tuning.notes);
    strings("errors", tuning.damage());
    out.writeEndObject();
  }

  private void entrant(MethodResult entrant) {
    TuningScore later = entrant.later();
    out.writeObjectPropertyStart(entrant.method().key);
    out.writeNumberProperty("cost", later.cost());
    out.writeNumberProperty("ordinary", later.ordinary);
    out.writeNumberProperty("ordinary_refused", later.ordinaryRefused);
    out.writeNumberProperty("ordinary_held", later.ordinaryHeld);
    out.writeNumberProperty("abuse", later.abuse);
    out.writeNumberProperty("abuse_admitted", later.abuseAdmitted);
    out.writeNumberProperty("overload", later.overload);
    out.writeNumberProperty("learning_cost", entrant.learningCost());
    out.writeNumberProperty("simulated", entrant.simulated());
    numbers("numbers", entrant, IntStream.range(0, tuning.parameters.size()).boxed().toList());
    out.writeEndObject();
  }

  private void numbers(String name, MethodResult entrant, List<Integer> parameters) {
    out.writeArrayPropertyStart(name);
    for (int d : parameters) {
      TunableParameter parameter = tuning.parameters.get(d);
      out.writeStartObject();
      strings("limits", parameter.limits());
      out.writeStringProperty("key", parameter.key().label());
      out.writeNumberProperty("line", parameter.digits().line());
      out.writeStringProperty("from", parameter.written(parameter.given()));
      out.writeStringProperty("to", parameter.written(entrant.setting().get(d)));
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  private void terms(TuningResult.TuningConditions terms) {
    out.writeNumberProperty("lines", terms.lines());
    out.writeNumberProperty("skipped", terms.lines() - terms.requests());
    out.writeBooleanProperty("sampled", terms.isSampled());
    part("learning", terms.learning());
    part("later", terms.later());
    out.writeStringProperty("labels", "model-labelled");
    out.writeObjectPropertyStart("weights");
    out.writeNumberProperty("refusal", terms.weights().refusal());
    out.writeNumberProperty("abuse", terms.weights().abuse());
    out.writeNumberProperty("overload", terms.weights().overload());
    out.writeEndObject();
    out.writeStringProperty("capacity", terms.capacity().label());
    out.writeBooleanProperty("capacity_estimated", terms.capacity().estimated());
    out.writeNumberProperty("budget", terms.budget());
    out.writeNumberProperty("seed", terms.seed());
  }

  private void part(String name, TuningResult.LogPeriod part) {
    out.writeObjectPropertyStart(name);
    out.writeStringProperty("from", part.from().toString());
    out.writeStringProperty("to", part.to().toString());
    out.writeNumberProperty("requests", part.requests());
    out.writeNumberProperty("suspects", part.suspects());
    out.writeEndObject();
  }

  private void strings(String name, List<String> values) {
    out.writeArrayPropertyStart(name);
    values.forEach(out::writeString);
    out.writeEndArray();
  }
}

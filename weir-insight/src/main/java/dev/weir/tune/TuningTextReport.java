package dev.weir.tune;

import static dev.weir.report.ReportValueFormatter.format;

import dev.weir.report.ReportValueFormatter;
import dev.weir.tune.TuningResult.MethodResult;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A tuning for people: the terms, the three methods side by side, the changes and the notes. */
final class TuningTextReport {
  private static final int LEAST_CELL = 12;

  private final StringBuilder text = new StringBuilder();
  private final TuningResult tuning;
  private final int labelWidth;
  private final int cellWidth;

  private TuningTextReport(TuningResult tuning) {
    this.tuning = tuning;
    labelWidth =
        tuning.parameters.stream().mapToInt(d -> name(d).length() + 2).reduce(28, Math::max);
    cellWidth =
        tuning.parameters.stream()
            .mapToInt(parameter -> parameter.written(parameter.most()).length())
            .reduce(LEAST_CELL, Math::max);
  }

  static String write(TuningResult tuning) {
    TuningTextReport report = new TuningTextReport(tuning);
    report.terms(tuning.terms);
    report.comparison();
    report.verdict();
    report.list(
        "Not tuned",
        tuning.left.entrySet().stream().map(e -> e.getKey() + ": " + e.getValue()).toList());
    report.list("Notes", tuning.notes);
    return report.text.toString();
  }

  private void terms(TuningResult.TuningConditions terms) {
    line("%,d lines, of which %,d skipped", terms.lines(), terms.lines() - terms.requests());
    if (terms.isSampled()) {
      line(
          "Sampled       %,d requests, in unbroken blocks spread evenly over the log",
          terms.learning().requests() + terms.later().requests());
    }
    part("Learned on", terms.learning());
    part("Reported on", terms.later());
    line(
        "Suspects      %,d in the learning stretch, %,d in all; model-labelled, see 'weir anomalies'",
        terms.learning().suspects(), terms.later().suspects());
    line(
        "Capacity      %s%s",
        terms.capacity().label(),
        terms.capacity().estimated()
            ? ", estimated: the most that the log shows being served; see --capacity"
            : "");
    TuningCostWeights weights = terms.weights();
    line(
        "Costs         %s for an ordinary refusal, %s for abuse admitted, %s for overload",
        plain(weights.refusal()), plain(weights.abuse()), plain(weights.overload()));
    line("Learner       policy gradient (REINFORCE with a baseline), seed %d", terms.seed());
  }

  private void part(String label, TuningResult.LogPeriod part) {
    line("%-13s %,d requests, from %s to %s", label, part.requests(), part.from(), part.to());
  }

  private void comparison() {
    TuningScore given = tuning.entrants.get(0).later();
    text.append('\n');
    row("On the later stretch", entrant -> entrant.method().label);
    counts(format("  refused of %,d ordinary", given.ordinary), score -> score.ordinaryRefused);
    if (tuning.entrants.stream().anyMatch(entrant -> entrant.later().ordinaryHeld > 0)) {
      counts("  ordinary held", score -> score.ordinaryHeld);
    }
    counts(format("  admitted of %,d abusive", given.abuse), score -> score.abuseAdmitted);
    counts("  admitted over capacity", score -> score.overload);
    row("  cost", entrant -> cost(entrant.later().cost()));
    line("While learning");
    row("  cost", entrant -> cost(entrant.learningCost()));
    row("  requests simulated", entrant -> ReportValueFormatter.number(entrant.simulated()));
    if (!tuning.parameters.isEmpty()) {
      line("Numbers");
    }
    for (int d = 0; d < tuning.parameters.size(); d++) {
      int index = d;
      TunableParameter parameter = tuning.parameters.get(d);
      row("  " + name(parameter), entrant -> parameter.written(entrant.setting().get(index)));
    }
  }

  private void verdict() {
    text.append('\n');
    if (!tuning.changesAnything()) {
      line(
          "Keep the policy as given: %s.",
          tuning.parameters.isEmpty()
              ? "this log gives no ground to change any limit"
              : "neither method beats it on the later stretch");
      return;
    }
    line("Proposed, from the %s:", tuning.chosen.method().label);
    for (int d : tuning.changed()) {
      TunableParameter parameter = tuning.parameters.get(d);
      line(
          "  line %d, %s: %s -> %s",
          parameter.digits().line(),
          name(parameter),
          parameter.written(parameter.given()),
          parameter.written(tuning.chosen.setting().get(d)));
    }
  }

  private void list(String heading, List<String> items) {
    text.append(ReportValueFormatter.list(heading, items));
  }

  private void counts(String label, ToLongFunction<TuningScore> count) {
    row(label, entrant -> ReportValueFormatter.number(count.applyAsLong(entrant.later())));
  }

  private void row(String label, Function<MethodResult, String> cell) {
    text.append(format("%-" + (labelWidth + 2) + "s", label));
    tuning.entrants.forEach(e -> text.append(format("  %" + cellWidth + "s", cell.apply(e))));
    text.append('\n');
  }

  private static String name(TunableParameter parameter) {
    return String.join(", ", parameter.limits()) + " " + parameter.key().label();
  }

  private static String cost(double cost) {
    return format(cost == Math.rint(cost) ? "%,.0f" : "%,.2f", cost);
  }

  private static String plain(double weight) {
    return BigDecimal.valueOf(weight).stripTrailingZeros().toPlainString();
  }

  private void line(String format, Object... values) {
    text.append(format(format, values)).append('\n');
  }
}

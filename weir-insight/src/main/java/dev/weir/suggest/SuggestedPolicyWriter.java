package dev.weir.suggest;

import static dev.weir.report.ReportValueFormatter.count;
import static dev.weir.report.ReportValueFormatter.format;
import static dev.weir.report.ReportValueFormatter.number;
import static java.util.stream.Collectors.joining;

import dev.weir.loader.SettingParser;
import dev.weir.policy.TrustedProxies;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A suggestion as YAML. A client's text comes here only as escaped paths and as host names. */
final class SuggestedPolicyWriter {
  private static final int WIDTH = 100;
  private static final int PORT = 8080;
  private static final int OTHER_PORT = 8000;
  private static final int CLIENTS_NAMED = 3;

  private final StringBuilder text = new StringBuilder();

  SuggestedPolicyWriter(Suggestion suggestion, @Nullable String backend) {
    heading(suggestion);
    if (backend == null) {
      comment(
          0,
          "As it stands, this policy only judges requests, as in weir replay. To serve them, run"
              + " weir suggest again with --to URL, or give each route a line like this:");
      line(0, "#   to: http://127.0.0.1:9000");
    } else {
      line(0, "listen: " + (SettingParser.server(backend).port() == PORT ? OTHER_PORT : PORT));
      line(0, "upstreams:");
      line(1, "backend: { servers: [" + quoted(backend) + "] }");
    }
    proxies(suggestion.forwarding);
    text.append('\n');
    level(0, suggestion.site);
    text.append('\n');
    line(0, "routes:");
    for (int i = 0; i < suggestion.routes.size(); i++) {
      text.append(i == 0 ? "" : "\n");
      route(suggestion.routes.get(i), backend != null);
    }
  }

  private void heading(Suggestion suggestion) {
    Suggestion.LogSummary log = suggestion.log;
    long skipped = log.lines() - log.requests();
    comment(
        0,
        "Suggested by weir suggest from %s of %s, from %s to %s.%s"
            .formatted(
                count(log.requests(), "request"),
                count(log.clients(), "client"),
                log.from().truncatedTo(ChronoUnit.SECONDS),
                log.to().truncatedTo(ChronoUnit.SECONDS),
                skipped == 0
                    ? ""
                    : " It skipped " + count(skipped, "line") + "; weir replay says why."));
    if (!log.hasStatuses()) {
      comment(0, "Lines without $status cannot show that a path exists, so they make no routes.");
    }
    if (!suggestion.limits().isEmpty()) {
      line(0, "#");
      comment(
          0,
          "Every limit is in shadow mode, so it refuses nobody. Check whom it would refuse,"
              + " watch it on live traffic, and then remove \"mode: shadow\". An ordinary client is"
              + " not far beyond everybody else, and is not a suspect to weir anomalies, which finds "
              + number(log.suspects())
              + " in this log.");
    }
    text.append('\n');
  }

  private void proxies(ProxyDetector.ProxyAdvice advice) {
    if (advice.evidence().isEmpty()) {
      return;
    }
    text.append('\n');
    comment(0, advice.evidence());
    TrustedProxies proxies = advice.proxies();
    if (proxies.hops() > 0) {
      line(0, "trusted_proxies: { hops: " + proxies.hops() + " }");
    } else if (!proxies.networks().isEmpty()) {
      line(0, "trusted_proxies: " + list(proxies.networks()));
    }
  }

  private void route(Suggestion.SuggestedRoute route, boolean hasBackend) {
    SuggestedRouteChooser.ChosenRoute choice = route.choice();
    String what =
        switch (choice.kind()) {
          case STATIC -> "Scripts, styles, images and fonts: ";
          case REST -> "Everything else: ";
          default -> "";
        };
    comment(
        1,
        what
            + count(route.requests(), "request")
            + " of "
            + count(route.clients(), "client")
            + ".");
    line(1, choice.name() + ":");
    List<String> paths = choice.paths();
    if (paths.size() == 1) {
      line(2, "path: " + quoted(paths.get(0)));
    } else {
      line(2, "path:");
      paths.forEach(path -> line(3, "- " + quoted(path)));
    }
    if (hasBackend) {
      line(2, "to: backend");
    }
    level(2, route.level());
  }

  private void level(int depth, Suggestion.SuggestedLimits level) {
    level.notes().forEach(note -> comment(depth, note));
    if (!level.limits().isEmpty()) {
      line(depth, "limits:");
    }
    for (Suggestion.SuggestedLimit limit : level.limits()) {
      SuggestedLimitChooser.ChosenLimit choice = limit.choice();
      comment(depth + 1, evidence(choice) + " " + refusals(limit.refusals()));
      List<String> keys = new ArrayList<>(List.of("per: ip", "rate: " + choice.rate()));
      if (choice.scope() == SuggestedLimitScope.FAILURES) {
        keys.add("charge_on: " + SuggestedLimitScope.FAILURE_STATUSES);
      }
      if (choice.scope() != SuggestedLimitScope.ALL) {
        keys.add("when: { methods: " + SuggestedLimitScope.WRITE_METHODS + " }");
      }
      keys.add("mode: shadow");
      mapping(depth + 1, choice.name(), keys);
    }
  }

  private void mapping(int depth, String name, List<String> keys) {
    String flow = name + ": { " + String.join(", ", keys) + " }";
    if (2 * depth + flow.length() <= WIDTH) {
      line(depth, flow);
    } else {
      line(depth, name + ":");
      keys.forEach(key -> line(depth + 1, key));
    }
  }

  private static String evidence(SuggestedLimitChooser.ChosenLimit limit) {
    PeakRateHistogram.OrdinaryPeaks ordinary = limit.ordinary();
    List<String> leftOut = new ArrayList<>();
    if (limit.tally().suspects > 0) {
      leftOut.add(count(limit.tally().suspects, "suspect"));
    }
    if (ordinary.beyond() > 0) {
      leftOut.add(number(ordinary.beyond()) + " far beyond the others");
    }
    return "%s: the busiest had %s in %s, the median %s.%s%s"
        .formatted(
            count(ordinary.clients(), "ordinary client"),
            count(ordinary.busiest(), limit.scope().noun),
            limit.period().words,
            number(ordinary.median()),
            ordinary.busiest() == 0
                ? ""
                : format(" Headroom %.1fx.", (double) limit.count() / ordinary.busiest()),
            leftOut.isEmpty() ? "" : " Left out: " + String.join(" and ", leftOut) + ".");
  }

  private static String refusals(PredictedRefusals refusals) {
    if (refusals.requests() == 0) {
      return "It would have refused nothing.";
    }
    String start = "It would have refused " + count(refusals.requests(), "request") + " of ";
    if (!refusals.isExact()) {
      return start + "more than " + count(PredictedRefusals.MOST_CLIENTS, "client") + ".";
    }
    List<PredictedRefusals.ClientRefusals> clients = refusals.clients();
    return start
        + count(clients.size(), "client")
        + ": "
        + clients.stream()
            .limit(CLIENTS_NAMED)
            .map(row -> row.client() + " (" + number(row.refused()) + ")")
            .collect(joining(", "))
        + (clients.size() > CLIENTS_NAMED
            ? " and " + number(clients.size() - CLIENTS_NAMED) + " more."
            : ".");
  }

  private static String list(List<?> items) {
    return items.stream().map(item -> quoted(item.toString())).collect(joining(", ", "[", "]"));
  }

  private static String quoted(String value) {
    return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("${", "$${") + '"';
  }

  /** Wraps it, in printable ASCII. */
  private void comment(int depth, String sentences) {
    StringBuilder line = new StringBuilder("#");
    for (String word : sentences.replaceAll("[^ -~]", "?").split(" ", -1)) {
      if (line.length() > 1 && 2 * depth + line.length() + 1 + word.length() > WIDTH) {
        line(depth, line.toString());
        line.setLength(1);
      }
      line.append(' ').append(word);
    }
    line(depth, line.toString());
  }

  private void line(int depth, String line) {
    text.append("  ".repeat(depth)).append(line).append('\n');
  }

  @Override
  public String toString() {
    return text.toString();
  }
}

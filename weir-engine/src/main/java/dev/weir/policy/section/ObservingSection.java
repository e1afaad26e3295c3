package dev.weir.policy.section;

import dev.weir.policy.Clients;
import dev.weir.policy.Observing;
import dev.weir.policy.Observing.Output;
import dev.weir.policy.Source;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Type;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.value.Secrets;
import dev.weir.policy.value.Sources;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code tracing}, {@code access_log} and {@code decision_log}. */
final class ObservingSection {
  private static final String TRACES = "/v1/traces";
  private static final int GRPC_PORT = 4317;
  private static final Set<String> CREDENTIALS =
      Set.of("header:authorization", "header:proxy-authorization", "header:cookie");

  private static final Field<URI> OTLP =
      Field.of(
              "otlp",
              ScalarType.of(
                      "a URL", "http://10.0.0.6:4318", Schema.anyScalar(), ObservingSection::url)
                  .located()
                  .then(ObservingSection::overHttp),
              "A collector that takes OTLP over HTTP. `/v1/traces` is added unless the URL ends so.")
          .required()
          .mistakenFor("endpoint", "url", "collector");
  private static final Field<Double> SAMPLE =
      Field.of("sample", Numbers.PERCENT, "The share of requests that are traced.")
          .orElse("1%")
          .mistakenFor("sampling", "sample_rate", "ratio");
  private static final Field<Integer> FOLLOW =
      Field.of(
              "follow",
              Numbers.smallCount(0, 100_000),
              "How many requests a second are traced because their `traceparent` asks. Past that, `sample` decides.")
          .orElse("100");
  private static final Field<String> SERVICE_NAME =
      Field.of("service_name", ScalarType.TEXT, "The spans' `service.name`.").orElse("weir");
  private static final Field<Map<String, String>> HEADERS =
      Field.of("headers", HeaderSettings.HEADERS, "Headers for the collector, such as its key.")
          .orEmpty();
  private static final Field<Values> TRACING =
      Field.of(
          "tracing",
          new Section(
              "tracing",
              "'tracing'",
              "OpenTelemetry [spans](telemetry.md#traces).",
              List.of(OTLP, SAMPLE, FOLLOW, SERVICE_NAME, HEADERS)),
          "Sends spans to a collector.");

  /** Empty for a log that is switched off. */
  private static final Type<Optional<Output>> OUTPUT =
      ScalarType.of(
              "a file's path, 'stdout', 'stderr' or 'off'", "", Schema.anyScalar(), text -> text)
          .located()
          .then(ObservingSection::output);

  private static final Field<Optional<Output>> FILE =
      Field.of("file", OUTPUT, "Where the lines go. A path starts at the policy file's folder.")
          .required()
          .mistakenFor("path", "to", "output");
  private static final Field<List<Located<Source>>> KEEP =
      Field.of(
              "keep",
              Sources.of(Source.Kind.HEADER, Source.Kind.QUERY).located().zeroOrMore(),
              "Headers and query parameters to write as they were sent. Credentials cannot be listed.")
          .orEmpty();
  private static final Field<String> SECRET =
      Field.of(
          "secret",
          Secrets.TOKEN,
          "What keys are hashed under. The default is the store's `secret`, or else a new one at each start.");
  private static final Field<Values> ACCESS_LOG =
      Field.of(
          "access_log",
          new Section(
                  "access log",
                  "'access_log'",
                  "A [line of JSON](telemetry.md#the-access-log) for each request.",
                  List.of(FILE, KEEP, SECRET))
              .orFirstValue(),
          "Logs each request, in a form that `weir replay` reads. Off by default.");

  private static final Field<Integer> REFUSALS =
      Field.of(
              "refusals",
              Numbers.smallCount(0, 10_000),
              "The most lines a second about refusals and fallbacks. The rest are counted.")
          .orElse("10");
  private static final Field<Values> DECISION_LOG =
      Field.of(
          "decision_log",
          new Section(
                  "decision log",
                  "'decision_log'",
                  "A [line of JSON](telemetry.md#the-decision-log) for each change of state, and for a sample of refusals.",
                  List.of(FILE, REFUSALS))
              .orFirstValue(),
          "Logs what Weir decided, and why. Off by default.");

  static final List<Field<?>> FIELDS = List.of(TRACING, ACCESS_LOG, DECISION_LOG);

  private ObservingSection() {}

  static Observing observing(Values top) {
    return new Observing(
        tracing(top.find(TRACING)),
        accessLog(top.find(ACCESS_LOG)),
        decisionLog(top.find(DECISION_LOG)));
  }

  /** Refuses to {@code keep} anything that the policy or HTTP treats as a credential. */
  static void refuseCredentials(Values top, Clients clients) {
    List<String> secrets = new ArrayList<>(CREDENTIALS);
    Stream.concat(
            clients.from().stream().filter(source -> source.kind() == Source.Kind.API_KEY),
            clients.jwt() == null ? Stream.empty() : clients.jwt().from().stream())
        .forEach(source -> secrets.add(source.fieldName()));
    Values log = top.find(ACCESS_LOG);
    for (Located<Source> kept : log == null ? List.<Located<Source>>of() : log.get(KEEP)) {
      if (secrets.contains(kept.value().fieldName())) {
        kept.slot().error(kept.slot().quoted() + " holds credentials, which are never logged");
      }
    }
  }

  private static Observing.@Nullable Tracing tracing(@Nullable Values tracing) {
    URI url = tracing == null ? null : tracing.find(OTLP);
    return tracing == null || url == null
        ? null
        : new Observing.Tracing(
            new Observing.Collector(url, tracing.get(HEADERS), tracing.get(SERVICE_NAME)),
            tracing.get(SAMPLE),
            tracing.get(FOLLOW));
  }

  private static Observing.@Nullable AccessLog accessLog(@Nullable Values log) {
    Output output = log == null ? null : log.get(FILE, Optional.empty()).orElse(null);
    return log == null || output == null
        ? null
        : new Observing.AccessLog(
            output, log.get(KEEP).stream().map(Located::value).toList(), log.find(SECRET));
  }

  private static Observing.@Nullable DecisionLog decisionLog(@Nullable Values log) {
    Output output = log == null ? null : log.get(FILE, Optional.empty()).orElse(null);
    return log == null || output == null
        ? null
        : new Observing.DecisionLog(output, log.get(REFUSALS));
  }

  private static Optional<Output> output(Located<String> written) {
    return switch (written.value().toLowerCase(Locale.ROOT)) {
      case "off", "false", "no", "none" -> Optional.empty();
      case "stdout", "-", "/dev/stdout" -> Optional.of(Observing.Standard.STDOUT);
      case "stderr", "/dev/stderr" -> Optional.of(Observing.Standard.STDERR);
      default -> {
        if (written.value().matches("(?is)true|on|yes|\\s*|.*\\p{Cntrl}.*")) {
          written.slot().error("say where the lines go: a file's path, 'stdout' or 'stderr'");
          yield Optional.empty();
        }
        yield Optional.of(new Observing.File(written.slot().file(Path.of(written.value()))));
      }
    };
  }

  /** A URL may hold a token, so no message repeats it. */
  private static URI url(String text) {
    String cause =
        "expected a URL such as http://10.0.0.6:4318, with no user or query; a key goes in 'headers'";
    try {
      String base = text.replaceFirst("/+$", "");
      URI url = new URI(base.endsWith(TRACES) ? base : base + TRACES);
      if (!text.matches("https?://[^@?#]*") || url.getHost() == null || url.getPort() > 0xffff) {
        throw new IllegalArgumentException(cause);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(cause, e);
    }
  }

  private static URI overHttp(Located<URI> url) {
    if (url.value().getPort() == GRPC_PORT) {
      url.slot()
          .warn("4317 is the usual port for OTLP over gRPC; Weir speaks HTTP, usually on 4318");
    }
    return url.value();
  }
}

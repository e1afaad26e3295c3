package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RequestAttributeTypes;
import dev.weir.loader.value.SecretTypes;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.TelemetrySettings;
import dev.weir.policy.TelemetrySettings.LogOutput;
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
final class TelemetrySection {
  private static final String TRACES = "/v1/traces";
  private static final int GRPC_PORT = 4317;
  private static final Set<String> CREDENTIALS =
      Set.of("header:authorization", "header:proxy-authorization", "header:cookie");

  private static final SettingKey<URI> OTLP =
      SettingKey.of(
              "otlp",
              ScalarSettingType.of(
                      "a URL",
                      "http://10.0.0.6:4318",
                      JsonSchemaBuilder.anyScalar(),
                      TelemetrySection::url)
                  .located()
                  .then(TelemetrySection::overHttp),
              "A collector that takes OTLP over HTTP. `/v1/traces` is added unless the URL already ends with it.")
          .required()
          .mistakenFor("endpoint", "url", "collector");
  private static final SettingKey<Double> SAMPLE =
      SettingKey.of("sample", NumberTypes.PERCENT, "The share of requests that are traced.")
          .orElse("1%")
          .mistakenFor("sampling", "sample_rate", "ratio");
  private static final SettingKey<Integer> FOLLOW =
      SettingKey.of(
              "follow",
              NumberTypes.smallCount(0, 100_000),
              "How many requests a second are traced because their `traceparent` asks. Past that, `sample` decides.")
          .orElse("100");
  private static final SettingKey<String> SERVICE_NAME =
      SettingKey.of("service_name", ScalarSettingType.TEXT, "The spans' `service.name`.")
          .orElse("weir");
  private static final SettingKey<Map<String, String>> HEADERS =
      SettingKey.of(
              "headers", HeadersSection.HEADERS, "Headers for the collector, such as its key.")
          .orEmpty();
  private static final SettingKey<SectionValues> TRACING =
      SettingKey.of(
          "tracing",
          new SectionSettingType(
              "tracing",
              "'tracing'",
              "OpenTelemetry [spans](metrics.md#traces).",
              List.of(OTLP, SAMPLE, FOLLOW, SERVICE_NAME, HEADERS)),
          "Sends spans to a collector.");

  /** Empty for a log that is switched off. */
  private static final SettingType<Optional<LogOutput>> OUTPUT =
      ScalarSettingType.of(
              "a file's path, 'stdout', 'stderr' or 'off'",
              "",
              JsonSchemaBuilder.anyScalar(),
              text -> text)
          .located()
          .then(TelemetrySection::output);

  private static final SettingKey<Optional<LogOutput>> FILE =
      SettingKey.of(
              "file", OUTPUT, "Where the lines go. A path starts at the policy file's folder.")
          .required()
          .mistakenFor("path", "to", "output");
  private static final SettingKey<List<ValueWithPosition<RequestAttribute>>> KEEP =
      SettingKey.of(
              "keep",
              RequestAttributeTypes.of(
                      RequestAttribute.AttributeKind.HEADER, RequestAttribute.AttributeKind.QUERY)
                  .located()
                  .zeroOrMore(),
              "Headers and query parameters to write as they were sent. Credentials cannot be listed.")
          .orEmpty();
  private static final SettingKey<String> SECRET =
      SettingKey.of(
          "secret",
          SecretTypes.TOKEN,
          "The secret for hashing keys. The default is the store's `secret`, or else a new one at each start.");
  private static final SettingKey<SectionValues> ACCESS_LOG =
      SettingKey.of(
          "access_log",
          new SectionSettingType(
                  "access log",
                  "'access_log'",
                  "A [line of JSON](metrics.md#the-access-log) for each request.",
                  List.of(FILE, KEEP, SECRET))
              .orFirstValue(),
          "Logs each request, in a form that `weir replay` reads. Off by default.");

  private static final SettingKey<Integer> REFUSALS =
      SettingKey.of(
              "refusals",
              NumberTypes.smallCount(0, 10_000),
              "The most lines a second about refusals and fallbacks. The rest are counted.")
          .orElse("10");
  private static final SettingKey<SectionValues> DECISION_LOG =
      SettingKey.of(
          "decision_log",
          new SectionSettingType(
                  "decision log",
                  "'decision_log'",
                  "A [line of JSON](metrics.md#the-decision-log) for each change of state, and for a sample of refusals.",
                  List.of(FILE, REFUSALS))
              .orFirstValue(),
          "Logs what Weir decided, and why. Off by default.");

  static final List<SettingKey<?>> FIELDS = List.of(TRACING, ACCESS_LOG, DECISION_LOG);

  private TelemetrySection() {}

  static TelemetrySettings observing(SectionValues top) {
    return new TelemetrySettings(
        tracing(top.find(TRACING)),
        accessLog(top.find(ACCESS_LOG)),
        decisionLog(top.find(DECISION_LOG)));
  }

  /** Refuses to {@code keep} anything that the policy or HTTP treats as a credential. */
  static void refuseCredentials(SectionValues top, ClientSettings clients) {
    List<String> secrets = new ArrayList<>(CREDENTIALS);
    Stream.concat(
            clients.from().stream().filter(RequestAttribute::isApiKey),
            clients.jwt() == null ? Stream.empty() : clients.jwt().from().stream())
        .forEach(source -> secrets.add(source.fieldName()));
    SectionValues log = top.find(ACCESS_LOG);
    for (ValueWithPosition<RequestAttribute> kept :
        log == null ? List.<ValueWithPosition<RequestAttribute>>of() : log.get(KEEP)) {
      if (secrets.contains(kept.value().fieldName())) {
        kept.slot().error(kept.slot().quoted() + " holds credentials, which are never logged");
      }
    }
  }

  private static TelemetrySettings.@Nullable TracingSettings tracing(
      @Nullable SectionValues tracing) {
    URI url = tracing == null ? null : tracing.find(OTLP);
    return tracing == null || url == null
        ? null
        : new TelemetrySettings.TracingSettings(
            new TelemetrySettings.OtlpCollector(
                url, tracing.get(HEADERS), tracing.get(SERVICE_NAME)),
            tracing.get(SAMPLE),
            tracing.get(FOLLOW));
  }

  private static TelemetrySettings.@Nullable AccessLogSettings accessLog(
      @Nullable SectionValues log) {
    LogOutput output = log == null ? null : log.get(FILE, Optional.empty()).orElse(null);
    return log == null || output == null
        ? null
        : new TelemetrySettings.AccessLogSettings(
            output,
            log.get(KEEP).stream().map(ValueWithPosition::value).toList(),
            log.find(SECRET));
  }

  private static TelemetrySettings.@Nullable DecisionLogSettings decisionLog(
      @Nullable SectionValues log) {
    LogOutput output = log == null ? null : log.get(FILE, Optional.empty()).orElse(null);
    return log == null || output == null
        ? null
        : new TelemetrySettings.DecisionLogSettings(output, log.get(REFUSALS));
  }

  private static Optional<LogOutput> output(ValueWithPosition<String> written) {
    return switch (written.value().toLowerCase(Locale.ROOT)) {
      case "off", "false", "no", "none" -> Optional.empty();
      case "stdout", "-", "/dev/stdout" -> Optional.of(TelemetrySettings.StandardStream.STDOUT);
      case "stderr", "/dev/stderr" -> Optional.of(TelemetrySettings.StandardStream.STDERR);
      default -> {
        if (written.value().matches("(?is)true|on|yes|\\s*|.*\\p{Cntrl}.*")) {
          written.slot().error("say where the lines go: a file's path, 'stdout' or 'stderr'");
          yield Optional.empty();
        }
        yield Optional.of(
            new TelemetrySettings.LogFileOutput(written.slot().file(Path.of(written.value()))));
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

  private static URI overHttp(ValueWithPosition<URI> url) {
    if (url.value().getPort() == GRPC_PORT) {
      url.slot()
          .warn("4317 is the usual port for OTLP over gRPC; Weir speaks HTTP, usually on 4318");
    }
    return url.value();
  }
}

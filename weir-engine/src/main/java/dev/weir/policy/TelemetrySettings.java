package dev.weir.policy;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A policy's traces and logs. Each is null while it is off. */
public record TelemetrySettings(
    @Nullable TracingSettings tracing,
    @Nullable AccessLogSettings accessLog,
    @Nullable DecisionLogSettings decisionLog) {

  /**
   * Which requests get a span, and where it goes.
   *
   * @param sample the share of requests that are traced, as a fraction
   * @param followPerSecond how many requests a second are traced because their clients ask
   */
  public record TracingSettings(OtlpCollector collector, double sample, int followPerSecond) {}

  /** The whole URL that spans are posted to, and what goes with them. */
  public record OtlpCollector(URI url, Map<String, String> headers, String serviceName) {
    @Override
    public String toString() {
      return "Collector[hidden]";
    }
  }

  /**
   * A line for each request.
   *
   * @param keep the headers and query parameters that are written as sent
   * @param secret what keys are hashed under, if the policy says
   */
  public record AccessLogSettings(
      LogOutput output, List<RequestAttribute> keep, @Nullable String secret) {
    @Override
    public String toString() {
      return "AccessLog[" + output + ", keep=" + keep + "]";
    }
  }

  public record DecisionLogSettings(LogOutput output, int refusalsPerSecond) {}

  /** Where a log's lines go. */
  public sealed interface LogOutput {}

  public record LogFileOutput(Path path) implements LogOutput {}

  public enum StandardStream implements LogOutput {
    STDOUT,
    STDERR
  }
}

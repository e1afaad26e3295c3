package dev.weir.gateway.telemetry;

import dev.weir.gateway.http.HeaderWriter;

/** A sampled request's span. This hides OpenTelemetry, which is loaded only if tracing is on. */
public interface SampledTrace {
  /** The trace's id, in hex. */
  String id();

  /** Writes the span as an upstream's parent, and gives the writer for the client's headers. */
  HeaderWriter passOn(HeaderWriter head);

  void end(CompletedRequest served);
}

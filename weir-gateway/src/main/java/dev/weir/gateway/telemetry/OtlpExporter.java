package dev.weir.gateway.telemetry;

import dev.weir.policy.TelemetrySettings;
import dev.weir.time.Clock;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.common.export.RetryPolicy;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanLimits;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way to one collector, through OpenTelemetry's SDK. Spans wait in a bounded queue for the
 * SDK's own thread, and one that finds it full is counted and dropped.
 */
final class OtlpExporter {
  private static final Logger LOG = LoggerFactory.getLogger(OtlpExporter.class);

  /** The SDK logs every failed batch with a stack trace; one line here says as much. */
  private static final java.util.logging.Logger SDK_LOG =
      java.util.logging.Logger.getLogger("io.opentelemetry");

  private static final int MAX_WAITING = 8192;
  private static final int BATCH = 1024;
  private static final int MAX_ATTRIBUTE_CHARS = 512;
  private static final long CLOSING_SECONDS = 2;

  final TelemetrySettings.OtlpCollector settings;
  private final Clock clock;
  private final TelemetryExportCounters tally;
  private final SdkTracerProvider provider;
  private final Tracer tracer;
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile boolean failing;

  OtlpExporter(
      TelemetrySettings.OtlpCollector settings, Clock clock, TelemetryExportCounters tally) {
    SDK_LOG.setLevel(Level.OFF);
    this.settings = settings;
    this.clock = clock;
    this.tally = tally;
    SpanExporter otlp =
        OtlpHttpSpanExporter.builder()
            .setEndpoint(settings.url().toString())
            .setHeaders(settings::headers)
            .setRetryPolicy(RetryPolicy.builder().setMaxAttempts(2).build())
            .build();
    Attributes service =
        Attributes.of(AttributeKey.stringKey("service.name"), settings.serviceName());
    provider =
        SdkTracerProvider.builder()
            .setResource(Resource.getDefault().merge(Resource.create(service)))
            .setSpanLimits(
                SpanLimits.builder().setMaxAttributeValueLength(MAX_ATTRIBUTE_CHARS).build())
            .addSpanProcessor(
                BatchSpanProcessor.builder(new CountingSpanExporter(otlp))
                    .setMaxQueueSize(MAX_WAITING)
                    .setMaxExportBatchSize(BATCH)
                    .setScheduleDelay(Duration.ofSeconds(1))
                    .build())
            .build();
    tracer = provider.get("dev.weir");
    // Loads the classes that a span needs here, and not on an event loop. It is never sent.
    start(null, clock.nanos());
  }

  SampledTrace begin(@Nullable TraceParent parent, long now) {
    return new ServerSpan(this, start(parent, now), parent != null);
  }

  private Span start(@Nullable TraceParent parent, long now) {
    Context context =
        parent == null
            ? Context.root()
            : Context.root()
                .with(
                    Span.wrap(
                        SpanContext.createFromRemoteParent(
                            parent.traceId(),
                            parent.spanId(),
                            TraceFlags.getSampled(),
                            TraceState.getDefault())));
    return tracer
        .spanBuilder("HTTP")
        .setParent(context)
        .setSpanKind(SpanKind.SERVER)
        .setStartTimestamp(clock.epochMillisAt(now), TimeUnit.MILLISECONDS)
        .startSpan();
  }

  /** Whether there is room for one more ended span, which must then be ended. */
  boolean reserve() {
    if (waiting.incrementAndGet() <= MAX_WAITING) {
      return true;
    }
    waiting.decrementAndGet();
    tally.dropped().increment();
    return false;
  }

  /** Sends what waits, unless the collector takes over two seconds. */
  void close() {
    provider.shutdown().join(CLOSING_SECONDS, TimeUnit.SECONDS);
  }

  private void exported(int spans, CompletableResultCode result) {
    waiting.addAndGet(-spans);
    (result.isSuccess() ? tally.written() : tally.dropped()).add(spans);
    if (result.isSuccess() && failing) {
      LOG.info("The collector at tracing.otlp takes spans again");
    } else if (!result.isSuccess() && !failing) {
      LOG.warn(
          "Spans are dropped: the collector at tracing.otlp {}",
          cause(result.getFailureThrowable()));
    }
    failing = !result.isSuccess();
  }

  private static String cause(@Nullable Throwable failure) {
    Throwable cause = failure == null ? null : failure.getCause();
    return cause == null
        ? "responds with an error; check its URL and tracing.headers"
        : "cannot be reached: " + cause.getClass().getSimpleName();
  }

  private final class CountingSpanExporter implements SpanExporter {
    private final SpanExporter otlp;

    CountingSpanExporter(SpanExporter otlp) {
      this.otlp = otlp;
    }

    @Override
    public CompletableResultCode export(Collection<SpanData> spans) {
      int count = spans.size();
      CompletableResultCode result = otlp.export(spans);
      return result.whenComplete(() -> exported(count, result));
    }

    @Override
    public CompletableResultCode flush() {
      return otlp.flush();
    }

    @Override
    public CompletableResultCode shutdown() {
      return otlp.shutdown();
    }
  }
}

package dev.weir.gateway.telemetry;

import java.util.concurrent.atomic.LongAdder;

/** What has become of one log's lines, or of the spans, under every policy so far. */
record TelemetryExportCounters(LongAdder written, LongAdder dropped) {
  TelemetryExportCounters() {
    this(new LongAdder(), new LongAdder());
  }
}

package dev.weir.gateway.telemetry;

import java.util.concurrent.atomic.LongAdder;

/** What has become of one log's lines, or of the spans, under every policy so far. */
record Tally(LongAdder written, LongAdder dropped) {
  Tally() {
    this(new LongAdder(), new LongAdder());
  }
}

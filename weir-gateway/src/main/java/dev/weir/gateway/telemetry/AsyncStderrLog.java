package dev.weir.gateway.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.policy.TelemetrySettings;
import io.netty.util.AsciiString;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * Standard error behind a spool. Event loops log too, as when a server fails, and would otherwise
 * stop as soon as whatever reads the process's output did.
 */
public final class AsyncStderrLog extends OutputStream {
  private final AsyncLogWriter spool =
      new AsyncLogWriter(
          "stderr", TelemetrySettings.StandardStream.STDERR, new TelemetryExportCounters());

  private AsyncStderrLog() {}

  /** Takes over {@link System#err} for good. Closing the result writes what waits. */
  public static AsyncStderrLog install() {
    AsyncStderrLog log = new AsyncStderrLog();
    System.setErr(new PrintStream(log, false, UTF_8));
    return log;
  }

  @Override
  public void write(int one) {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    spool.add(new AsciiString(bytes, offset, length, false));
  }

  @Override
  public void close() {
    spool.close();
  }
}

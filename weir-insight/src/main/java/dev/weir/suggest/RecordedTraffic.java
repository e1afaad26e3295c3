package dev.weir.suggest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.log.ExtraLogFields;
import dev.weir.log.LogEntry;
import dev.weir.log.LogFile;
import dev.weir.request.IpAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A log's requests, kept so that they can be gone through again, since standard input cannot. Of
 * the headers only {@code X-Forwarded-For} is kept, and no query, which may hold a secret.
 */
final class RecordedTraffic implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 20;
  private static final int FIXED_BYTES = 64;

  private final RecordSpillFile spool = new RecordSpillFile(BUFFER_BYTES);
  private @Nullable LogFile file;
  private long requests;
  private long firstMillis;
  private long lastMillis;

  /** Entries come in time order. */
  void add(LogEntry entry) {
    lastMillis = entry.epochMillis();
    if (requests++ == 0) {
      file = entry.file();
      firstMillis = lastMillis;
    }
    int query = entry.target().indexOf('?');
    String path = query < 0 ? entry.target() : entry.target().substring(0, query);
    String name = Objects.requireNonNullElse(entry.peerName(), "");
    String forwarded = Objects.requireNonNullElse(entry.forwardedFor(), "");
    String outcome = entry.recorded() == null ? null : entry.recorded().outcome();
    outcome = outcome == null ? "" : outcome;
    int text = name.length() + entry.method().length() + path.length() + forwarded.length();
    ByteBuffer out = spool.append(FIXED_BYTES + text + outcome.length());
    out.putLong(lastMillis).putLong(entry.peer().high()).putLong(entry.peer().low());
    out.putShort((short) entry.status()).putInt(entry.fields()).putLong(entry.durationMicros());
    put(name, out);
    put(entry.method(), out);
    put(path, out);
    put(forwarded, out);
    put(outcome, out);
  }

  private static void put(String text, ByteBuffer out) {
    byte[] bytes = text.getBytes(ISO_8859_1);
    out.putInt(bytes.length).put(bytes);
  }

  /** The entries do not say which line they came from. */
  void forEach(Consumer<LogEntry> action) {
    spool.forEach(in -> action.accept(read(in)));
  }

  private LogEntry read(ByteBuffer in) {
    long millis = in.getLong();
    IpAddress peer = new IpAddress(in.getLong(), in.getLong());
    int status = in.getShort();
    int fields = in.getInt();
    long micros = in.getLong();
    String name = text(in);
    String method = text(in);
    String path = text(in);
    String forwarded = text(in);
    String outcome = text(in);
    return new LogEntry(
        Objects.requireNonNull(file),
        0,
        millis,
        peer,
        name.isEmpty() ? null : name,
        method,
        path,
        status,
        fields,
        null,
        null,
        null,
        forwarded.isEmpty() ? null : forwarded,
        micros < 0 && outcome.isEmpty() ? null : ending(micros, outcome));
  }

  private static ExtraLogFields ending(long micros, String outcome) {
    return new ExtraLogFields(
        micros,
        outcome.isEmpty() ? null : outcome,
        null,
        false,
        false,
        Map.of(),
        Map.of(),
        null,
        null);
  }

  private static String text(ByteBuffer in) {
    int length = in.getInt();
    int start = in.arrayOffset() + in.position();
    in.position(in.position() + length);
    return length == 0 ? "" : new String(in.array(), start, length, ISO_8859_1);
  }

  long requests() {
    return requests;
  }

  long firstMillis() {
    return firstMillis;
  }

  long lastMillis() {
    return lastMillis;
  }

  @Override
  public void close() {
    spool.close();
  }
}

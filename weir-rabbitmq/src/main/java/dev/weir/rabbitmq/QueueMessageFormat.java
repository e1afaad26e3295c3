package dev.weir.rabbitmq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import com.rabbitmq.client.impl.LongStringHelper;
import dev.weir.plugin.queue.QueuedWrite;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A write as AMQP properties, as the manual describes them. Every released version must open. */
final class QueueMessageFormat {
  private static final int VERSION = 1;
  private static final int PERSISTENT = 2;
  private static final int MAX_SHORT_STRING = 255;
  private static final String FORMAT = "weir-format";
  private static final String ROUTE = "weir-route";
  private static final String METHOD = "weir-method";
  private static final String TARGET = "weir-target";
  private static final String HOST = "weir-host";
  private static final String SCHEME = "weir-scheme";
  private static final String HEADERS = "weir-headers";
  private static final String ADDRESS = "weir-caller";
  private static final String CLIENT = "weir-client";
  private static final String PLACEHOLDERS = "weir-placeholders";
  private static final String ATTEMPTS = "weir-attempts";
  private static final String REASON = "weir-reason";
  private static final String DELIVERY_COUNT = "x-delivery-count";

  private QueueMessageFormat() {}

  static BasicProperties encode(QueuedWrite write) {

    Map<String, Object> table = new HashMap<>();
    table.put(FORMAT, VERSION);
    table.put(ROUTE, write.route());
    table.put(METHOD, write.method());
    table.put(TARGET, asSent(write.target()));
    table.put(SCHEME, write.secure() ? "https" : "http");
    table.put(HEADERS, asSent(write.headers()));
    table.put(ADDRESS, write.address());
    if (write.host() != null) {
      table.put(HOST, write.host());
    }
    if (write.client() != null) {
      table.put(CLIENT, write.client());
    }
    if (!write.placeholders().isEmpty()) {
      table.put(PLACEHOLDERS, asSent(write.placeholders()));
    }
    return new BasicProperties.Builder()
        .messageId(write.id())
        .appId("weir")
        .deliveryMode(PERSISTENT)
        .timestamp(Date.from(write.queuedAt()))
        .contentType(ifShort(write.headers().get("content-type")))
        .contentEncoding(ifShort(write.headers().get("content-encoding")))
        .headers(table)
        .build();
  }

  /**
   * @throws IllegalArgumentException with the cause, for an unknown or broken format
   */
  static QueuedWrite decode(BasicProperties properties) {
    Map<String, Object> table = table(properties);
    if (number(table, FORMAT) != VERSION) {
      throw new IllegalArgumentException(FORMAT + " is not " + VERSION);
    }
    if (properties.getMessageId() == null || !(table.get(HEADERS) instanceof Map<?, ?> sent)) {
      throw new IllegalArgumentException("it lacks message_id or " + HEADERS);
    }

    return new QueuedWrite(
        properties.getMessageId(),
        properties.getTimestamp() == null ? Instant.EPOCH : properties.getTimestamp().toInstant(),
        text(table, ROUTE, UTF_8),
        text(table, METHOD, UTF_8),
        text(table, TARGET, ISO_8859_1),
        table.containsKey(HOST) ? text(table, HOST, UTF_8) : null,
        text(table, SCHEME, UTF_8).equals("https"),
        texts(sent),
        text(table, ADDRESS, UTF_8),
        table.containsKey(CLIENT) ? text(table, CLIENT, UTF_8) : null,
        table.get(PLACEHOLDERS) instanceof Map<?, ?> values ? texts(values) : Map.of());
  }

  private static Map<String, String> texts(Map<?, ?> table) {
    Map<String, String> texts = new TreeMap<>();
    for (Object name : table.keySet()) {
      texts.put(name.toString(), text(table, name.toString(), ISO_8859_1));
    }
    return texts;
  }

  private static Map<String, Object> asSent(Map<String, String> texts) {
    Map<String, Object> table = new HashMap<>();
    texts.forEach((name, value) -> table.put(name, asSent(value)));
    return table;
  }

  /** The attempts used so far. A dead letter that was moved back starts afresh. */
  static int attempts(BasicProperties properties) {
    Map<String, Object> table = table(properties);
    return table.containsKey(REASON) ? 0 : Math.max(0, number(table, ATTEMPTS));
  }

  /** How often a quorum queue has had it back. */
  static int returns(BasicProperties properties) {
    return number(table(properties), DELIVERY_COUNT);
  }

  /**
   * The same message, to be published again with these notes if a frame has room for them.
   *
   * @param reason why it is a dead letter, or null if it is none
   */
  static BasicProperties noted(
      BasicProperties properties, int attempts, @Nullable String reason, int frameMax)
      throws IOException {
    Map<String, Object> table = new HashMap<>(table(properties));
    table.remove(DELIVERY_COUNT);
    table.remove(REASON);
    // The broker would act on these three again: route a copy, drop it in time, refuse the sender.
    table.remove("CC");
    BasicProperties.Builder copy =
        properties.builder().expiration(null).userId(null).deliveryMode(PERSISTENT);
    BasicProperties bare = copy.headers(table).build();
    table.put(ATTEMPTS, attempts);
    if (reason != null) {
      table.put(REASON, reason);
    }
    BasicProperties noted = copy.headers(table).build();
    return frameMax == 0 || noted.toFrame(0, 0).size() <= frameMax ? noted : bare;
  }

  private static Map<String, Object> table(BasicProperties properties) {
    return properties.getHeaders() == null ? Map.of() : properties.getHeaders();
  }

  private static int number(Map<String, Object> table, String name) {
    return table.get(name) instanceof Number number ? number.intValue() : 0;
  }

  private static String text(Map<?, ?> table, String name, Charset charset) {
    if (table.get(name) instanceof LongString text) {
      return new String(text.getBytes(), charset);
    }
    throw new IllegalArgumentException(name + " is missing or is not text");
  }

  private static LongString asSent(String bytes) {
    return LongStringHelper.asLongString(bytes.getBytes(ISO_8859_1));
  }

  private static @Nullable String ifShort(@Nullable String value) {
    return value == null || value.getBytes(UTF_8).length > MAX_SHORT_STRING ? null : value;
  }
}

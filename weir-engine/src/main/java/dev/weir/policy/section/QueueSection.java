package dev.weir.policy.section;

import dev.weir.limit.Rate;
import dev.weir.policy.Fallback;
import dev.weir.policy.Veil;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Http;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.value.Rates;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fallback that keeps a write in RabbitMQ. */
final class QueueSection {
  private static final Field<String> AMQP =
      Field.of(
              "amqp",
              ScalarType.of(
                  "a broker's URL",
                  "amqp://USER:PASSWORD@HOST:5672/VHOST",
                  Schema.matching("amqps?://.+"),
                  QueueSection::broker),
              "`amqp://USER:PASSWORD@HOST:PORT/VHOST`, or `amqps://`. Weir never shows it.")
          .required()
          .mistakenFor("url", "uri", "broker");
  private static final Field<String> NAME =
      Field.of(
              "name",
              ScalarType.of("a name", "orders", Schema.anyScalar(), QueueSection::name),
              "The durable queue. Routes may share one if they give it the same settings.")
          .required();
  private static final Field<Boolean> REDELIVER =
      Field.of(
              "redeliver",
              ScalarType.BOOLEAN,
              "Whether Weir delivers the queue once the upstream is well. `false` leaves that to a consumer of your own.")
          .orElse("true");
  private static final Field<List<String>> KEEP_HEADERS =
      Field.of(
              "keep_headers",
              Http.REQUEST_HEADER.zeroOrMore(),
              "Headers that a message holds beyond the harmless few, such as `Authorization` or `X-Tenant`.")
          .orEmpty();
  private static final Field<Rates.Written> PACE =
      Field.of("pace", Rates.RATE, "How fast each node delivers the queue.")
          .orElse("50/s")
          .mistakenFor("rate");
  private static final Field<Integer> MAX_MESSAGES =
      Field.of(
              "max_messages",
              Numbers.smallCount(1, 1_000_000_000),
              "The most that the queue holds. Past it, the next fallback answers.")
          .orElse("1000000");
  private static final Field<Integer> MAX_ATTEMPTS =
      Field.of(
              "max_attempts",
              Numbers.smallCount(1, 1_000_000),
              "How often a message may fail before it goes to the dead-letter queue.")
          .orElse("10");

  static final Field<Fallback.Queue> QUEUE =
      Field.of(
          "queue",
          new Section(
                  "queue",
                  "a 'queue'",
                  "A RabbitMQ queue for writes that the upstream cannot take.",
                  List.of(AMQP, NAME, REDELIVER, KEEP_HEADERS, PACE, MAX_MESSAGES, MAX_ATTEMPTS))
              .then(QueueSection::queue),
          "Keeps a write in RabbitMQ, and answers 202.");

  private QueueSection() {}

  private static Fallback.@Nullable Queue queue(Values values) {
    Rate pace = values.get(PACE).rate();
    if (pace.count() == 0) {
      values.slot(PACE).error("nothing would be delivered; for that, write 'redeliver: false'");
    }
    String amqp = values.find(AMQP);
    String name = values.find(NAME);
    if (amqp == null || name == null) {
      return null;
    }
    return new Fallback.Queue(
        amqp,
        name,
        values.slot().references().shown(name),
        values.get(REDELIVER),
        values.get(KEEP_HEADERS).stream().distinct().sorted().toList(),
        pace,
        values.get(MAX_MESSAGES),
        values.get(MAX_ATTEMPTS),
        Veil.over(values.slot().references(), List.of(amqp)));
  }

  /** The URL holds a password, so no cause repeats any of it. */
  private static String broker(String url) {
    if (!url.startsWith("amqp://") && !url.startsWith("amqps://")) {
      throw new IllegalArgumentException("a broker's URL starts with amqp:// or amqps://");
    }
    if (!isWellFormed(url)) {
      throw new IllegalArgumentException(
          "write amqp://USER:PASSWORD@HOST:PORT/VHOST, with any @, :, /, ?, # or % inside a part"
              + " as %40, %3A, %2F, %3F, %23 or %25");
    }
    return url;
  }

  private static boolean isWellFormed(String url) {
    try {
      URI uri = new URI(url);
      return uri.getHost() != null
          && uri.getPort() != 0
          && uri.getPort() <= 65_535
          && uri.getRawFragment() == null
          && uri.getRawPath().lastIndexOf('/') <= 0
          && url.indexOf('@') == url.lastIndexOf('@')
          && (uri.getRawUserInfo() == null
              ? !url.contains("@")
              : uri.getRawUserInfo().matches("[^:]*(:[^:]*)?"));
    } catch (URISyntaxException e) {
      return false;
    }
  }

  /** Short enough to leave room, in RabbitMQ's 255 bytes, for the names made from it. */
  private static String name(String text) {
    if (!text.matches("[\\w.:-]{1,200}") || text.startsWith("amq.")) {
      throw new IllegalArgumentException(
          "a queue's name is up to 200 letters, digits and '_.:-', and does not start with 'amq.'");
    }
    return text;
  }
}

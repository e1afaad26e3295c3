package dev.weir.loader.section;

import dev.weir.limit.Rate;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.plugin.queue.QueueBroker;
import dev.weir.policy.Fallback;
import dev.weir.policy.Redactor;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fallback that keeps a write in RabbitMQ. */
final class QueueSection {
  private static final SettingKey<String> AMQP =
      SettingKey.of(
              "amqp",
              ScalarSettingType.of(
                  "a broker's URL",
                  "amqp://USER:PASSWORD@HOST:5672/VHOST",
                  JsonSchemaBuilder.matching("[a-z][a-z0-9+.-]*:.+"),
                  QueueSection::broker),
              "`amqp://USER:PASSWORD@HOST:PORT/VHOST`, or `amqps://`. Weir never shows it.")
          .required()
          .mistakenFor("url", "uri", "broker");
  private static final SettingKey<String> NAME =
      SettingKey.of(
              "name",
              ScalarSettingType.of(
                  "a name", "orders", JsonSchemaBuilder.anyScalar(), QueueSection::name),
              "The durable queue. Routes may share one if they give it the same settings.")
          .required();
  private static final SettingKey<Boolean> REDELIVER =
      SettingKey.of(
              "redeliver",
              ScalarSettingType.BOOLEAN,
              "Whether Weir delivers the queue once the upstream is healthy. `false` leaves that to a consumer of your own.")
          .orElse("true");
  private static final SettingKey<List<String>> KEEP_HEADERS =
      SettingKey.of(
              "keep_headers",
              HttpTypes.REQUEST_HEADER.zeroOrMore(),
              "Headers that a message holds in addition to the standard ones, such as `Authorization` or `X-Tenant`.")
          .orEmpty();
  private static final SettingKey<List<String>> DROP_HEADERS =
      SettingKey.of(
              "drop_headers",
              HttpTypes.REQUEST_HEADER.zeroOrMore(),
              "Credentials that the upstream does not need, or `\"*\"` for all that are not kept. A write whose credentials are in neither list goes to the next fallback.")
          .orEmpty();
  private static final SettingKey<RateTypes.ParsedRate> PACE =
      SettingKey.of("pace", RateTypes.RATE, "How fast each node delivers the queue.")
          .orElse("50/s")
          .mistakenFor("rate");
  private static final SettingKey<Integer> MAX_MESSAGES =
      SettingKey.of(
              "max_messages",
              NumberTypes.smallCount(1, 1_000_000_000),
              "The most that the queue holds. Beyond that, the next fallback is used.")
          .orElse("1000000");
  private static final SettingKey<Integer> MAX_ATTEMPTS =
      SettingKey.of(
              "max_attempts",
              NumberTypes.smallCount(1, 1_000_000),
              "How often a message may fail before it goes to the dead-letter queue.")
          .orElse("10");

  static final SettingKey<Fallback.Queue> QUEUE =
      SettingKey.of(
          "queue",
          new SectionSettingType(
                  "queue",
                  "a 'queue'",
                  "A RabbitMQ queue for writes that the upstream cannot take.",
                  List.of(
                      AMQP,
                      NAME,
                      REDELIVER,
                      KEEP_HEADERS,
                      DROP_HEADERS,
                      PACE,
                      MAX_MESSAGES,
                      MAX_ATTEMPTS))
              .then(QueueSection::queue),
          "Keeps a write in RabbitMQ, and responds 202.");

  private QueueSection() {}

  private static Fallback.@Nullable Queue queue(SectionValues values) {
    Rate pace = values.get(PACE).rate();
    if (pace.count() == 0) {
      values.slot(PACE).error("nothing would be delivered; for that, write 'redeliver: false'");
    }
    String amqp = values.find(AMQP);
    String name = values.find(NAME);
    if (amqp == null || name == null) {
      return null;
    }
    List<String> keep = values.get(KEEP_HEADERS).stream().distinct().sorted().toList();
    List<String> drop = values.get(DROP_HEADERS).stream().distinct().sorted().toList();
    checkCredentials(values, keep, drop);
    return new Fallback.Queue(
        amqp,
        name,
        values.slot().references().shown(name),
        values.get(REDELIVER),
        keep,
        drop,
        pace,
        values.get(MAX_MESSAGES),
        values.get(MAX_ATTEMPTS),
        Redactor.over(values.slot().references(), List.of(amqp)));
  }

  private static void checkCredentials(SectionValues values, List<String> keep, List<String> drop) {
    for (String name : drop) {
      if (keep.contains(name)) {
        values.slot(DROP_HEADERS).error("'" + name + "' is in 'keep_headers' too; remove one");
      }
    }
    boolean known = values.isSure(KEEP_HEADERS) && values.isSure(DROP_HEADERS);
    if (known && drop.isEmpty() && keep.stream().noneMatch(Fallback.Queue::namesSecret)) {
      values
          .slot()
          .warn(
              "a write with credentials, such as Authorization or Cookie, is not queued and goes"
                  + " to the next fallback; list those that the upstream needs in 'keep_headers',"
                  + " or write 'drop_headers: \"*\"' if it needs none");
    }
  }

  /** The URL holds a password, so no cause repeats any of it. */
  private static String broker(String url) {
    if (!url.startsWith("amqp://") && !url.startsWith("amqps://")) {
      if (InstalledProviders.find(QueueBroker.class, url) != null) {
        return url;
      }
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

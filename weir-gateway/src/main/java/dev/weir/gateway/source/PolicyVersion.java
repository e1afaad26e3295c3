package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.json.JsonValueReader;
import dev.weir.json.StructuredOutput;
import dev.weir.request.Sha256;
import dev.weir.time.Clock;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/**
 * One entry of a history.
 *
 * @param number counts from 1
 * @param hash the SHA-256 of the text in UTF-8, in hex
 */
public record PolicyVersion(long number, String hash, Instant time) {
  private static final int FORMAT = 1;

  /** Unlike a damaged record, such a one must not be written over. */
  public static final class NewerFormatException extends IOException {
    NewerFormatException(Number format) {
      super("is in format " + format + ", which needs a newer Weir");
    }
  }

  /** The version that this text becomes now. */
  public static PolicyVersion of(long number, String text, Clock clock) {
    Instant now = Instant.ofEpochMilli(clock.epochMillisAt(clock.nanos()));
    return new PolicyVersion(number, hashOf(text), now.truncatedTo(ChronoUnit.SECONDS));
  }

  public static String hashOf(String text) {
    return Sha256.hex(text.getBytes(UTF_8));
  }

  /** As the admin port and the commands list it. */
  public StructuredOutput listed(long current) {
    return members(new StructuredOutput()).with("current", number == current);
  }

  /** As it is stored. A record may add members of its own. */
  public StructuredOutput stored() {
    return members(new StructuredOutput().with("format", FORMAT));
  }

  private StructuredOutput members(StructuredOutput outline) {
    return outline.with("version", number).with("hash", hash).with("time", time.toString());
  }

  /** The members of what was {@link #stored}. An exception's message goes on from a name. */
  public static Map<?, ?> parse(byte[] json) throws IOException {
    try {
      if (JsonValueReader.parse(json) instanceof Map<?, ?> members
          && members.get("format") instanceof Number format) {
        if (format.intValue() != FORMAT) {
          throw new NewerFormatException(format);
        }
        return members;
      }
    } catch (IllegalArgumentException e) {
      throw damaged();
    }
    throw damaged();
  }

  public static PolicyVersion from(Map<?, ?> members) throws IOException {
    if (members.get("version") instanceof Number number
        && number.longValue() > 0
        && members.get("hash") instanceof String hash
        && hash.matches("[0-9a-f]{64}")
        && members.get("time") instanceof String time) {
      try {
        return new PolicyVersion(number.longValue(), hash, Instant.parse(time));
      } catch (DateTimeParseException e) {
        throw damaged();
      }
    }
    throw damaged();
  }

  static IOException damaged() {
    return new IOException("is damaged, or was not written by Weir");
  }
}

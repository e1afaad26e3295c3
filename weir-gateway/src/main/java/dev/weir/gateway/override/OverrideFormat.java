package dev.weir.gateway.override;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.abuse.FlaggedClient;
import dev.weir.json.JsonValueReader;
import dev.weir.json.StructuredOutput;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rulings as the store keeps them. */
final class OverrideFormat {
  private static final int VERSION = 1;

  private OverrideFormat() {}

  static byte[] write(Collection<OverrideEntry> rulings) {
    List<StructuredOutput> entries =
        rulings.stream()
            .sorted(Comparator.comparing(ruling -> ruling.subject().path()))
            .map(
                ruling ->
                    new StructuredOutput()
                        .with("kind", ruling.subject().kind().label())
                        .with("name", ruling.subject().name())
                        .with("value", ruling.value())
                        .with("set_at", ruling.setAt())
                        .with("expires_at", ruling.expiresAt())
                        .with("by", ruling.by()))
            .toList();
    return new StructuredOutput()
        .with("format", VERSION)
        .with("overrides", entries)
        .json()
        .getBytes(UTF_8);
  }

  /**
   * Reads a text, of which an empty one holds nothing.
   *
   * @throws IllegalArgumentException if any of it is not in this format
   */
  static Map<OverrideTarget, OverrideEntry> read(byte[] text) {
    if (text.length == 0) {
      return Map.of();
    }
    Map<?, ?> whole = as(Map.class, JsonValueReader.parse(text));
    if (number(whole.get("format")) != VERSION) {
      throw new IllegalArgumentException("another format");
    }
    Map<OverrideTarget, OverrideEntry> rulings = new HashMap<>();
    for (Object entry : as(List.class, whole.get("overrides"))) {
      OverrideEntry ruling = ruling(as(Map.class, entry));
      rulings.merge(ruling.subject(), ruling, OverrideEntry::later);
    }
    return Map.copyOf(rulings);
  }

  private static OverrideEntry ruling(Map<?, ?> entry) {
    OverrideTarget.OverriddenSetting kind =
        OverrideTarget.OverriddenSetting.valueOf(line(entry.get("kind")).toUpperCase(Locale.ROOT));
    Object value = entry.get("value");
    if (value != null) {
      kind.check(value);
    }
    String name = line(entry.get("name"));
    Object expiresAt = entry.get("expires_at");
    return new OverrideEntry(
        new OverrideTarget(
            kind,
            kind == OverrideTarget.OverriddenSetting.SPARED
                ? FlaggedClient.parse(name).toString()
                : name),
        value,
        number(entry.get("set_at")),
        expiresAt == null ? null : number(expiresAt),
        line(entry.get("by")));
  }

  private static long number(@Nullable Object value) {
    return as(Number.class, value).longValue();
  }

  private static String line(@Nullable Object value) {
    String text = as(String.class, value);
    if (text.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("a control character");
    }
    return text;
  }

  private static <T> T as(Class<T> type, @Nullable Object value) {
    if (value == null || !type.isInstance(value)) {
      throw new IllegalArgumentException("a member is missing, or of another type");
    }
    return type.cast(value);
  }
}

package dev.weir.plugin;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One key of a filter's settings. It is required, unless it has a default or is a list. Declare it
 * as a constant, list it in {@link FilterFactory#settings}, and read it from {@link Settings}.
 *
 * @param <T> the type of its value
 * @param doc a sentence for editors that use the policy's schema
 * @param defaultText what an absent key stands for, spelled as in a policy
 * @param converter makes one value of the kind into the filter's own type
 */
public record Setting<T>(
    String name,
    String doc,
    Kind kind,
    boolean isList,
    boolean isRequired,
    @Nullable String defaultText,
    Function<Object, ?> converter) {
  /** How a value is written. */
  public enum Kind {
    TEXT,
    SECRET,
    NUMBER,
    FLAG,
    DURATION,
    UPSTREAM
  }

  public static Setting<String> text(String name, String doc) {
    return of(name, doc, Kind.TEXT);
  }

  /** Text that the admin API, the dashboard and {@code weir explain} never show. */
  public static Setting<String> secret(String name, String doc) {
    return of(name, doc, Kind.SECRET);
  }

  /** A whole number that is not negative. */
  public static Setting<Long> number(String name, String doc) {
    return of(name, doc, Kind.NUMBER);
  }

  /** {@code true} or {@code false}. */
  public static Setting<Boolean> flag(String name, String doc) {
    return of(name, doc, Kind.FLAG);
  }

  /** A length of time, such as {@code 30s}. */
  public static Setting<Duration> duration(String name, String doc) {
    return of(name, doc, Kind.DURATION);
  }

  /** The name of one of the policy's {@code upstreams}, or a URL, which may have a path. */
  public static Setting<UpstreamRef> upstream(String name, String doc) {
    return of(name, doc, Kind.UPSTREAM);
  }

  private static <T> Setting<T> of(String name, String doc, Kind kind) {
    return new Setting<>(name, doc, kind, false, true, null, value -> value);
  }

  /** With a default, spelled as in a policy. */
  public Setting<T> orElse(String text) {
    return new Setting<>(name, doc, kind, isList, false, text, converter);
  }

  /** With no value unless the policy gives one. Read it with {@link Settings#find}. */
  public Setting<T> optional() {
    return new Setting<>(name, doc, kind, isList, false, null, converter);
  }

  /** Any number of such values, and none by default. */
  public Setting<List<T>> list() {
    requireSingle();
    return new Setting<>(name, doc, kind, true, false, null, converter);
  }

  /**
   * Checks or converts the value. An exception from the function becomes an error at the key's
   * line, with the exception's message.
   */
  @SuppressWarnings("unchecked")
  public <R> Setting<R> map(Function<? super T, ? extends R> function) {
    requireSingle();
    return new Setting<>(
        name,
        doc,
        kind,
        false,
        isRequired,
        defaultText,
        v -> function.apply((T) converter.apply(v)));
  }

  private void requireSingle() {
    if (isList) {
      throw new IllegalStateException("Call list() last, and once, for the setting " + name);
    }
  }
}

package dev.weir.gateway.logging;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Classifies an exception by itself and its causes, so that its own text need not be logged. */
public record ExceptionCauseChain(Throwable failure) {
  public boolean has(Class<? extends Throwable> type) {
    return stream().anyMatch(type::isInstance);
  }

  /** Whether a message holds one of these phrases, in any letter case and with _ for a space. */
  public boolean says(String... phrases) {
    return stream()
        .map(cause -> String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT).replace('_', ' '))
        .anyMatch(message -> Arrays.stream(phrases).anyMatch(message::contains));
  }

  private Stream<Throwable> stream() {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
  }
}

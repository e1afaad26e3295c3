package dev.weir.log;

import org.jspecify.annotations.Nullable;

/** The headers that some logs record. */
public enum LogField {
  HOST("host"),
  REFERER("referer"),
  USER_AGENT("user-agent"),
  FORWARDED_FOR("x-forwarded-for");

  private static final LogField[] ALL = values();

  private final String header;

  LogField(String header) {
    this.header = header;
  }

  /** The field for a lower-case header name, or null if no log records that header. */
  public static @Nullable LogField forHeader(String name) {
    for (LogField field : ALL) {
      if (field.header.equals(name)) {
        return field;
      }
    }
    return null;
  }

  int bit() {
    return 1 << ordinal();
  }
}

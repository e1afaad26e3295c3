package dev.weir.log;

import org.jspecify.annotations.Nullable;

/** Reads the lines of one family of formats. A line is a range of a text with one char a byte. */
interface LogLineParser {
  @Nullable LogEntry parse(String text, int start, int end, long line);

  /** Why the latest {@link #parse} gave null. */
  LogLineSkipReason failure();
}

package dev.weir.response;

/** Where text is put together, so that each server can use its own kind of buffer. */
public interface TextSink {
  TextSink add(char c);

  TextSink add(CharSequence text);

  /** Adds a number that is not negative, in decimal. */
  TextSink add(long number);

  int length();
}

package dev.weir.answer;

/** Where text is put together, so that each server can use its own kind of buffer. */
public interface Ink {
  Ink add(char c);

  Ink add(CharSequence text);

  /** Adds a number that is not negative, in decimal. */
  Ink add(long number);

  int length();
}

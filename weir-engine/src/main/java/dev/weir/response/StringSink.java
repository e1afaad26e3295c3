package dev.weir.response;

/** A sink whose text is read with {@link #toString}. */
public final class StringSink implements TextSink {
  private final StringBuilder text = new StringBuilder();

  @Override
  public String toString() {
    return text.toString();
  }

  @Override
  public TextSink add(char c) {
    text.append(c);
    return this;
  }

  @Override
  public TextSink add(CharSequence more) {
    text.append(more);
    return this;
  }

  @Override
  public TextSink add(long number) {
    text.append(number);
    return this;
  }

  @Override
  public int length() {
    return text.length();
  }
}

package dev.weir.loader.yaml;

import java.util.Optional;
import org.snakeyaml.engine.v2.exceptions.Mark;

/** A line and a column, each counted from 1. */
public record FilePosition(int line, int column) {
  public static final FilePosition START = new FilePosition(1, 1);

  static FilePosition of(Optional<Mark> mark) {
    return mark.isEmpty()
        ? START
        : new FilePosition(mark.get().getLine() + 1, mark.get().getColumn() + 1);
  }

  /** The place of the char at {@code index}. */
  public static FilePosition of(String text, int index) {
    int line = (int) (text.substring(0, index) + ".").lines().count();
    int start = Math.max(text.lastIndexOf('\n', index - 1), text.lastIndexOf('\r', index - 1)) + 1;
    return new FilePosition(line, text.codePointCount(start, index) + 1);
  }
}

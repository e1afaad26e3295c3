package dev.weir.log;

import java.util.ArrayList;
import java.util.List;

/**
 * Walks over JSON in place, in a text with one char a byte. Most of a log's line is of no interest,
 * and this passes over it several times faster than a parser that decodes it. In what it passes
 * over, it checks only that strings and brackets close.
 */
final class JsonCursor {
  private final String text;
  private final int end;
  private int at;
  private boolean broken;
  private int tokenStart;
  private int tokenEnd;

  JsonCursor(String text, int start, int end) {
    this.text = text;
    this.at = start;
    this.end = end;
  }

  /** Where the latest name or value starts, inside any quotes; -1 for a null. */
  int tokenStart() {
    return tokenStart;
  }

  int tokenEnd() {
    return tokenEnd;
  }

  /** The bytes that the latest name or value stands for. */
  String token() {
    return LogEscapes.undo(text.substring(tokenStart, tokenEnd));
  }

  int position() {
    return at;
  }

  /** Whether all of the text was read, and was in order. */
  boolean isDone() {
    return !broken && peek() == 0 && at == end;
  }

  /** The next char that is not a space, or zero at the end. */
  char peek() {
    for (; at < end; at++) {
      char next = text.charAt(at);
      if (next > ' ') {
        return next;
      }
    }
    return 0;
  }

  /** Enters an object and reads its first name; false if it has none. */
  boolean firstName() {
    expect('{');
    return !take('}') && name();
  }

  /** After a member's value, reads the next name; false at the end of the object. */
  boolean nextName() {
    if (take(',')) {
      return name();
    }
    expect('}');
    return false;
  }

  private boolean name() {
    expect('"');
    string();
    expect(':');
    return !broken;
  }

  /** Passes a value and makes it the token. An array's token is its first element, if any. */
  void value() {
    int start = at;
    if (!take('[')) {
      element();
      return;
    }
    tokenStart = -1;
    if (!take(']')) {
      element();
      if (!take(']')) {
        at = start;
        skipContainer();
      }
    }
  }

  /** Passes a value, and gives it or its elements, less any nulls. */
  List<String> values() {
    List<String> values = new ArrayList<>(1);
    boolean array = take('[');
    if (array && take(']')) {
      return values;
    }
    do {
      element();
      if (tokenStart >= 0 && !broken) {
        values.add(token());
      }
    } while (array && take(','));
    if (array) {
      expect(']');
    }
    return values;
  }

  private void element() {
    char first = peek();
    int start = at;
    if (first == '"') {
      at++;
      string();
      return;
    }
    if (first == '{' || first == '[') {
      skipContainer();
    } else {
      while (at < end && isPartOfWord(text.charAt(at))) {
        at++;
      }
    }
    tokenStart = first == 'n' ? -1 : start;
    tokenEnd = at;
    if (at == start) {
      fail();
    }
  }

  private static boolean isPartOfWord(char c) {
    return c > '"' && c != ',' && c != '}' && c != ']';
  }

  private void string() {
    tokenStart = at;
    tokenEnd = LogEscapes.closingQuote(text, at, end);
    at = tokenEnd + 1;
    if (at > end) {
      fail();
    }
  }

  private void skipContainer() {
    int depth = 0;
    for (int next = at; next < end; next++) {
      char c = text.charAt(next);
      if (c == '"') {
        next = LogEscapes.closingQuote(text, next + 1, end);
      } else if (c == '{' || c == '[') {
        depth++;
      } else if ((c == '}' || c == ']') && --depth == 0) {
        at = next + 1;
        return;
      }
    }
    fail();
  }

  private boolean take(char wanted) {
    boolean found = peek() == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private void expect(char wanted) {
    if (!take(wanted)) {
      fail();
    }
  }

  private void fail() {
    broken = true;
    at = end;
  }
}

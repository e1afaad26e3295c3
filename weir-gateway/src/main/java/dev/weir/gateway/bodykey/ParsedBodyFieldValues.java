package dev.weir.gateway.bodykey;

import dev.weir.request.Latin1Text;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values that any reading of one body has given the wanted fields. */
final class ParsedBodyFieldValues {
  /** Longer text is no account's name, and normalizing it can take quadratic time. */
  private static final int MAX_NORMALIZED_CHARS = 1024;

  /** Two values that differ, which is how the engine learns that a key cannot be trusted. */
  private static final List<String> UNCLEAR = List.of("one", "another");

  private static final Pattern WHOLE_NUMBER =
      Pattern.compile("\\+?(-?)(?=\\d)0*+(\\d*+)(?:\\.0*+)?");

  final List<BodyKeyField> wanted;
  private final Map<String, List<String>> values = new HashMap<>();

  ParsedBodyFieldValues(List<BodyKeyField> wanted) {
    this.wanted = wanted;
  }

  Map<String, List<String>> values() {
    return values;
  }

  /** Two different values say all that more would, so no more are kept. */
  void add(BodyKeyField field, String sent) {
    List<String> seen = values.computeIfAbsent(field.pointer(), pointer -> new ArrayList<>(2));
    if (seen.size() < 2) {
      String value = plain(sent);
      if (!seen.contains(value)) {
        seen.add(value);
      }
    }
  }

  /** Takes a form's field. Its value is asked for only if it is wanted, and is null if unclear. */
  void addNamed(String name, Supplier<@Nullable String> value) {
    String whole = BodyKeyField.formName(name);
    int bracket = name.lastIndexOf('[');
    String holder = bracket > 0 ? BodyKeyField.formName(name.substring(0, bracket)) : whole;
    for (BodyKeyField field : wanted) {
      String text = field.formName().equals(whole) ? value.get() : null;
      if (text != null) {
        add(field, text);
      } else if (field.formName().equals(whole) || field.formName().equals(holder)) {
        doubt(field);
      }
    }
  }

  /** Notes that there is no telling what a backend would read. */
  void doubt(BodyKeyField field) {
    values.put(field.pointer(), UNCLEAR);
  }

  void doubtAll() {
    wanted.forEach(this::doubt);
  }

  private static String plain(String sent) {
    String text = unpadded(sent);
    if (text.length() <= MAX_NORMALIZED_CHARS) {
      text = Normalizer.normalize(text, Normalizer.Form.NFKC).trim();
    }
    Matcher number = WHOLE_NUMBER.matcher(text);
    if (number.matches()) {
      return number.group(2).isEmpty() ? "0" : number.group(1) + number.group(2);
    }
    return Latin1Text.fold(text);
  }

  private static String unpadded(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isPadding(text.charAt(start))) {
      start++;
    }
    while (start < end && isPadding(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** What some language's {@code trim} removes. */
  private static boolean isPadding(char c) {
    return Character.isSpaceChar(c)
        || Character.isISOControl(c)
        || c == BodyKeyExtractor.BYTE_ORDER_MARK;
  }
}

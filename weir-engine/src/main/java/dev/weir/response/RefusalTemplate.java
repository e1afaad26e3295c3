package dev.weir.response;

import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.request.Latin1Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Text with a refusal's values as {@code {placeholders}}, split once at load time. No value comes
 * from the client.
 */
public final class RefusalTemplate {
  private static final String NAMES = "violated-policies|limit|remaining|retry_after|algorithm";
  private static final Pattern IN_TEXT = Pattern.compile("\\{(?<inner>" + NAMES + ")}");

  /** A lone placeholder is a whole string value: not a key, and not a quotation inside a string. */
  private static final Pattern IN_JSON =
      Pattern.compile("(?<![^:,\\[])\"\\{(?<lone>" + NAMES + ")}\"(?!:)|" + IN_TEXT.pattern());

  private enum Placeholder {
    VIOLATED_POLICIES,
    LIMIT,
    REMAINING,
    RETRY_AFTER,
    ALGORITHM
  }

  /** Fixed text, then a value, which is JSON of its own type if {@code typed}. */
  private record TextAndPlaceholder(String before, Placeholder value, boolean typed) {}

  private final TextAndPlaceholder[] parts;
  private final String tail;

  private final boolean json;

  private RefusalTemplate(TextAndPlaceholder[] parts, String tail, boolean json) {
    this.json = json;
    this.parts = parts;
    this.tail = tail;
  }

  /** Text that is sent as it stands, braces and all. */
  static RefusalTemplate literal(String text) {
    return new RefusalTemplate(new TextAndPlaceholder[0], Latin1Text.toBytes(text), false);
  }

  static RefusalTemplate parse(String text, boolean json) {
    List<TextAndPlaceholder> parts = new ArrayList<>();
    Matcher found = (json ? IN_JSON : IN_TEXT).matcher(text);
    int end = 0;
    while (found.find()) {
      boolean typed = found.group("inner") == null;
      String name = found.group(typed ? "lone" : "inner");
      Placeholder value = Placeholder.valueOf(name.replace('-', '_').toUpperCase(Locale.ROOT));
      parts.add(
          new TextAndPlaceholder(
              Latin1Text.toBytes(text.substring(end, found.start())), value, typed));
      end = found.end();
    }
    return new RefusalTemplate(
        parts.toArray(TextAndPlaceholder[]::new), Latin1Text.toBytes(text.substring(end)), json);
  }

  /** The text of one that has no placeholders, with a char for each byte. */
  public String literalText() {
    return tail;
  }

  public void write(AdmissionDecision decision, LimitNames names, TextSink text) {
    int tightest = decision.tightest();
    for (TextAndPlaceholder part : parts) {
      text.add(part.before);
      switch (part.value) {
        case VIOLATED_POLICIES -> addViolated(decision, names, part.typed, text);
        case LIMIT -> text.add(decision.rateAt(tightest).burst());
        case REMAINING -> text.add(decision.remainingAt(tightest));
        case RETRY_AFTER -> {
          if (decision.retryAfterSeconds() >= 0) {
            text.add(decision.retryAfterSeconds());
          } else if (part.typed) {
            text.add("null");
          }
        }
        case ALGORITHM ->
            addName(decision.limitAt(tightest).limit().algorithm().label(), part.typed, text);
      }
    }
    text.add(tail);
  }

  private void addViolated(
      AdmissionDecision decision, LimitNames names, boolean typed, TextSink text) {
    if (typed) {
      text.add('[');
    }
    int start = text.length();
    for (int i = 0; i < decision.appliedLimits(); i++) {
      if (decision.violatedAt(i)) {
        if (text.length() > start) {
          text.add(',');
        }
        LimitNames.EncodedName name = names.of(decision, i);
        addName(json ? name.json() : name.text(), typed, text);
      }
    }
    if (typed) {
      text.add(']');
    }
  }

  private static void addName(CharSequence name, boolean quoted, TextSink text) {
    if (quoted) {
      text.add('"').add(name).add('"');
    } else {
      text.add(name);
    }
  }
}

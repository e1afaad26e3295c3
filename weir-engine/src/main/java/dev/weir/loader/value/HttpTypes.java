package dev.weir.loader.value;

import static dev.weir.loader.value.NumberTypes.check;
import static dev.weir.loader.value.NumberTypes.refusal;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.policy.HttpStatusSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Methods, headers and statuses. */
public final class HttpTypes {
  private static final String TOKEN_PATTERN = "[A-Za-z0-9!#$%&'*+.^_`|~-]+";
  private static final Pattern TOKEN = Pattern.compile(TOKEN_PATTERN);
  private static final List<String> METHODS =
      List.of("GET", "HEAD", "POST", "PUT", "DELETE", "PATCH", "OPTIONS", "CONNECT", "TRACE");
  private static final Set<String> FRAMING =
      Set.of(
          "content-length",
          "transfer-encoding",
          "connection",
          "keep-alive",
          "proxy-connection",
          "upgrade",
          "trailer",
          "te");

  public static final ScalarSettingType<String> METHOD =
      ScalarSettingType.of(
          "a method", "GET", JsonSchemaBuilder.matching("[A-Za-z_-]+"), HttpTypes::method);

  /** The name of a header to look for, in lower case. */
  public static final ScalarSettingType<String> REQUEST_HEADER =
      ScalarSettingType.of(
          "a header's name",
          "X-Env",
          JsonSchemaBuilder.matching(TOKEN_PATTERN),
          text -> token(text, "header").toLowerCase(Locale.ROOT));

  /** The name of a header to send, as written. */
  public static final ScalarSettingType<String> RESPONSE_HEADER =
      ScalarSettingType.of(
          "a header's name",
          "X-Env",
          JsonSchemaBuilder.matching(TOKEN_PATTERN),
          HttpTypes::responseHeader);

  public static final SettingType<HttpStatusSet> STATUSES =
      ScalarSettingType.of(
              "a status",
              "401, 5xx or 502-504",
              JsonSchemaBuilder.anyOf(
                  JsonSchemaBuilder.of("type", "integer", "minimum", 100, "maximum", 599),
                  JsonSchemaBuilder.matching("[1-5]([xX][xX]|[0-9][0-9](-[1-5][0-9][0-9])?)")),
              HttpTypes::statuses)
          .oneOrMore()
          .then(HttpStatusSet::new);

  private HttpTypes() {}

  /** Whether text can be sent as a header's value. */
  public static boolean isHeaderValue(String text) {
    return text.chars().allMatch(c -> c == '\t' || (c >= ' ' && c <= '~'));
  }

  /** A cause shows the bad character and not the text, which may be a whole header line. */
  public static String token(String text, String owner) {
    if (!TOKEN.matcher(text).matches()) {
      String bad = Character.toString(TOKEN.matcher(text).replaceFirst("").codePointAt(0));
      throw new IllegalArgumentException("a " + owner + "'s name cannot hold '" + bad + "'");
    }
    return text;
  }

  private static String responseHeader(String text) {
    check(
        !FRAMING.contains(token(text, "header").toLowerCase(Locale.ROOT)),
        text,
        "frames the message, so only Weir may set it; remove it");
    return text;
  }

  private static String method(String text) {
    String method = text.toUpperCase(Locale.ROOT);
    if (METHODS.contains(method)) {
      return method;
    }
    check(
        !Set.of("*", "ANY", "ALL").contains(method),
        text,
        "is not a method; leave 'methods' out to match every one");
    check(method.matches("[A-Z_-]+"), text, "is not one method; write a list, as in [GET, POST]");
    String meant = SpellingSuggester.closest(method, METHODS);
    if (meant != null) {
      throw refusal(text, "is not a method" + SpellingSuggester.ask(meant));
    }
    return method;
  }

  private static HttpStatusSet.StatusRange statuses(String text) {
    if (text.matches("[1-5][xX][xX]")) {
      int first = (text.charAt(0) - '0') * 100;
      return new HttpStatusSet.StatusRange(first, first + 99);
    }
    check(
        text.matches("[1-5][0-9][0-9](-[1-5][0-9][0-9])?"),
        text,
        "is not a status, such as 401, 5xx or 502-504");
    int first = Integer.parseInt(text.substring(0, 3));
    int last = Integer.parseInt(text.substring(text.length() - 3));
    check(first <= last, text, "runs backwards; put the lower status first");
    return new HttpStatusSet.StatusRange(first, last);
  }
}

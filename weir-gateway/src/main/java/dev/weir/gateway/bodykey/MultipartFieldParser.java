package dev.weir.gateway.bodykey;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a body as a multipart form, splitting it wherever any parser might. */
final class MultipartFieldParser {
  /** MIME allows 70. The search takes time in proportion to this. */
  private static final int MAX_BOUNDARY_CHARS = 100;

  private static final HeaderParameters NAME = new HeaderParameters("name");
  private static final HeaderParameters ENCODED_NAME = new HeaderParameters("name\\*");
  private static final Pattern BLANK_LINE = Pattern.compile("\n\r?\n");

  /** Some backends undo these, and some do not. */
  private static final Pattern RECODED =
      Pattern.compile(
          "encoding\\s*+:\\s*+(base64|quoted)|charset\\s*+=[\\s\"]*+(?!utf-?8|us-ascii|iso-8859-1)",
          Pattern.CASE_INSENSITIVE);

  /** A name in numbered pieces, which no browser sends. */
  private static final Pattern PIECES = Pattern.compile("\\bname\\*\\d", Pattern.CASE_INSENSITIVE);

  private MultipartFieldParser() {}

  static void read(String text, String boundary, ParsedBodyFieldValues found) {
    if (boundary.length() > MAX_BOUNDARY_CHARS) {
      found.doubtAll();
      return;
    }
    String delimiter = "--" + boundary;
    for (int at = text.indexOf(delimiter); at >= 0; ) {
      int start = at + delimiter.length();
      at = text.indexOf(delimiter, start);
      readPart(text.substring(start, at < 0 ? text.length() : at), found);
    }
  }

  private static void readPart(String part, ParsedBodyFieldValues found) {
    Matcher gap = BLANK_LINE.matcher(part);
    boolean hasValue = gap.find();
    String headers = hasValue ? part.substring(0, gap.start()) : part;
    String value = hasValue && !RECODED.matcher(headers).find() ? part.substring(gap.end()) : null;
    var names = NAME.in(headers);
    names.addAll(ENCODED_NAME.in(headers));
    if (names.size() > 2 || PIECES.matcher(headers).find()) {
      found.doubtAll();
      return;
    }
    for (String name : names) {
      // Either 'name' or utf-8''name.
      String bare =
          name.endsWith("'") ? name.replace("'", "") : name.substring(name.lastIndexOf('\'') + 1);
      String decoded = FormFieldParser.decode(bare, UTF_8);
      found.addNamed(decoded == null ? bare : decoded, () -> value);
    }
  }
}

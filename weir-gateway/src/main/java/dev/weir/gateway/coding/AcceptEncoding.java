package dev.weir.gateway.coding;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses a coding by a request's {@code Accept-Encoding}, as RFC 9110, section 12.5.3, says. */
public final class AcceptEncoding {
  private static final Pattern WEIGHT =
      Pattern.compile("\\s*q\\s*=\\s*([01](?:\\.\\d{0,9})?|\\.\\d{1,9})\\s*");
  private static final double UNNAMED = -1;

  private AcceptEncoding() {}

  /**
   * The coding with the highest weight, or null if the body should stay as it is. Of equals, the
   * first in {@code codings} wins. A wildcard stands for gzip alone unless gzip is named, since
   * clients that send one often know no other.
   */
  public static @Nullable ResponseCoding choose(List<String> lines, List<ResponseCoding> codings) {
    String[] members =
        String.join(",", lines).toLowerCase(Locale.ROOT).replace("x-gzip", "gzip").split(",", -1);
    double wildcard = weightOf("*", members);
    boolean namesGzip = weightOf("gzip", members) != UNNAMED;
    ResponseCoding best = null;
    double bestWeight = 0;
    for (ResponseCoding coding : codings) {
      double weight = weightOf(coding.token(), members);
      if (weight == UNNAMED && (namesGzip || coding == ResponseCoding.GZIP)) {
        weight = wildcard;
      }
      if (weight > bestWeight) {
        best = coding;
        bestWeight = weight;
      }
    }
    return weightOf("identity", members) > bestWeight ? null : best;
  }

  /** A weight that cannot be read is 0, since a body as it is suits every client. */
  private static double weightOf(String token, String[] members) {
    for (String member : members) {
      int semicolon = member.indexOf(';');
      if (semicolon < 0 && member.strip().equals(token)) {
        return 1;
      }
      if (semicolon >= 0 && member.substring(0, semicolon).strip().equals(token)) {
        Matcher weight = WEIGHT.matcher(member).region(semicolon + 1, member.length());
        return weight.matches() ? Math.min(1, Double.parseDouble(weight.group(1))) : 0;
      }
    }
    return UNNAMED;
  }
}

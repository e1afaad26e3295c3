package dev.weir.identity;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.token.LenientBase64;
import dev.weir.token.LenientJwt;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Gives one spelling to the credentials that backends read alike, so that none makes a new key. The
 * usual spelling stays as it is wherever it can, since stored counters were made from it.
 */
final class CredentialNormalizer {
  private static final String BEARER = "Bearer ";
  private static final String BASIC = "Basic ";
  private static final String DPOP = "Dpop ";

  private CredentialNormalizer() {}

  /** An {@code Authorization} header, in the terms of {@link HeaderQueryOrCookieReader#read}. */
  static String canonicalAuthorization(String sent) {
    List<LenientJwt> tokens = LenientJwt.findIn(sent);
    if (!tokens.isEmpty()) {
      return tokens.size() > 1
          ? HeaderQueryOrCookieReader.AMBIGUOUS
          : BEARER + tokens.get(0).identity();
    }
    String plain = withPlainScheme(sent);
    if (plain.startsWith(BASIC)) {
      String login = LenientBase64.decode(plain.substring(BASIC.length()));
      return login.indexOf(':') < 0
          ? plain
          : BASIC + Base64.getEncoder().encodeToString(login.getBytes(ISO_8859_1));
    }
    return plain.startsWith(DPOP) ? BEARER + plain.substring(DPOP.length()) : plain;
  }

  /** Any other value, which changes only if it starts with a signed token. */
  static CharSequence canonicalValue(CharSequence sent) {
    LenientJwt token = mayBeToken(sent) ? leadingToken(sent.toString()) : null;
    return token == null ? sent : token.identity();
  }

  /** The signed token that starts a value, after any scheme. */
  static @Nullable LenientJwt leadingToken(String sent) {
    String value = withoutScheme(sent);
    List<LenientJwt> tokens = LenientJwt.findIn(value);
    return !tokens.isEmpty() && value.startsWith(tokens.get(0).signingInput())
        ? tokens.get(0)
        : null;
  }

  /** Without {@code Bearer} or {@code DPoP}. */
  static String withoutScheme(String sent) {
    int length = Math.max(schemeLength(sent, BEARER), schemeLength(sent, DPOP));
    return length == 0 ? sent : sent.substring(length).trim();
  }

  private static int schemeLength(String sent, String scheme) {
    int gap = scheme.length() - 1;
    boolean found =
        sent.length() > gap
            && sent.charAt(gap) <= ' '
            && sent.regionMatches(true, 0, scheme, 0, gap);
    return found ? scheme.length() : 0;
  }

  /** Spares ordinary keys a copy and a search. No signed token is shorter than this. */
  private static boolean mayBeToken(CharSequence sent) {
    return sent.length() > 64 && "eBbDd".indexOf(sent.charAt(0)) >= 0;
  }

  /** Backends take a scheme in any case, and any gap after it. */
  private static String withPlainScheme(String sent) {
    int end = 0;
    boolean plain = true;
    for (; end < sent.length() && sent.charAt(end) > ' '; end++) {
      plain &= Character.isUpperCase(sent.charAt(end)) == (end == 0);
    }
    if (end == 0
        || end == sent.length()
        || (plain && sent.charAt(end) == ' ' && sent.charAt(end + 1) > ' ')) {
      return sent;
    }
    return Character.toUpperCase(sent.charAt(0))
        + sent.substring(1, end).toLowerCase(Locale.ROOT)
        + ' '
        + sent.substring(end).trim();
  }
}

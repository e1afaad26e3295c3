package dev.weir.token;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A signed token, read as leniently as any backend reads it, so that no spelling makes a new user.
 *
 * <p>A signature covers the text before it but not its own. Common decoders ignore its unused bits,
 * padding and foreign characters, and take either base64 alphabet. Common servers ignore the scheme
 * before a token and the words after it.
 *
 * @param signingInput the header and the payload, as they were sent
 * @param signature in base64url. For RSA, whose length only the key knows, it may run on too far
 * @param identifyingBytes how much of the signature its holder cannot vary
 */
public record LenientJwt(String signingInput, String signature, int identifyingBytes) {
  private static final int MAX_SIGNING_INPUT = 32 * 1024;
  private static final int SHORTEST_RSA_BYTES = 256;
  private static final int LONGEST_RSA_BYTES = 2048;
  private static final Pattern ALGORITHM =
      Pattern.compile("\"alg\"\\s*+:\\s*+\"([HRPE]S(?:256|384|512)|Ed)");

  /** The tokens in a header, cookie or parameter: none, one, or the first two that differ. */
  public static List<LenientJwt> findIn(String value) {
    LenientJwt first = null;
    for (int dot = value.indexOf('.'); dot >= 0; dot = value.indexOf('.', dot + 1)) {
      LenientJwt token = around(value, dot);
      if (token == null) {
        continue;
      }
      if (first != null && !first.identity().equals(token.identity())) {
        return List.of(first, token);
      }
      first = requireNonNullElse(first, token);
      dot = value.indexOf('.', dot + 1);
    }
    return first == null ? List.of() : List.of(first);
  }

  /** The token as its issuer wrote it. */
  public String text() {
    return signingInput + '.' + signature;
  }

  /**
   * The same for every spelling, and unknown to anyone who has not seen the token. It leaves out
   * the second half of an ECDSA signature, which has two valid values.
   */
  public String identity() {
    return signingInput + '.' + LenientBase64.canonical(signature, 0, identifyingBytes);
  }

  @Override
  public String toString() {
    return "JwtText[hidden]";
  }

  /** The token whose header ends at this dot, if there is one. */
  private static @Nullable LenientJwt around(String value, int dot) {
    int start = headerStart(value, dot);
    if (start < 0) {
      return null;
    }
    int end = dot + 1;
    while (end < value.length() && LenientBase64.isDigitOrPadding(value.charAt(end))) {
      end++;
    }
    if (!value.startsWith(".", end) || end - start > MAX_SIGNING_INPUT) {
      return null;
    }
    Matcher algorithm = ALGORITHM.matcher(LenientBase64.decode(value.substring(start, dot)));
    if (!algorithm.find()) {
      return null;
    }
    String name = algorithm.group(1);
    int bytes = signatureBytes(name);
    return new LenientJwt(
        value.substring(start, end),
        LenientBase64.canonical(value, end + 1, bytes),
        name.startsWith("ES") ? bytes / 2 : Math.min(bytes, SHORTEST_RSA_BYTES));
  }

  /** A JSON object starts with "ey" or "ew" in base64. A scheme may be joined to it with no gap. */
  private static int headerStart(String value, int dot) {
    int start = -1;
    int at = dot;
    while (at > 0 && LenientBase64.isDigitOrPadding(value.charAt(at - 1))) {
      at--;
      start = value.startsWith("eyJ", at) ? at : start;
    }
    return start < 0 && (value.startsWith("ey", at) || value.startsWith("ew", at)) ? at : start;
  }

  private static int signatureBytes(String algorithm) {
    return switch (algorithm) {
      case "HS256" -> 32;
      case "HS384" -> 48;
      case "HS512", "ES256", "Ed" -> 64;
      case "ES384" -> 96;
      case "ES512" -> 132;
      default -> LONGEST_RSA_BYTES;
    };
  }
}

package dev.weir.identity;

import dev.weir.policy.JwtSettings;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.token.CachingJwtVerifier;
import dev.weir.token.LenientJwt;
import dev.weir.token.TokenClaims;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds a request's token, and has it verified. Thread-safe. */
public final class TokenReader {
  private final HeaderQueryOrCookieReader[] places;
  private final CachingJwtVerifier verifier;

  TokenReader(JwtSettings settings, CachingJwtVerifier verifier) {
    this.places =
        settings.from().stream()
            .map(HeaderQueryOrCookieReader::new)
            .toArray(HeaderQueryOrCookieReader[]::new);
    this.verifier = verifier;
  }

  /** The request's claims if they are known at once, and otherwise null: call {@link #verify}. */
  public @Nullable TokenClaims recall(RequestView request, RequestTarget target, long now) {
    boolean malformed = false;
    for (HeaderQueryOrCookieReader place : places) {
      String value = valueOf(place, request, target);
      List<LenientJwt> tokens = LenientJwt.findIn(value);
      if (HeaderQueryOrCookieReader.isAmbiguous(value) || tokens.size() > 1) {
        return TokenClaims.of(TokenClaims.Status.AMBIGUOUS);
      }
      if (!tokens.isEmpty()) {
        return verifier.recall(tokens.get(0), now);
      }
      malformed |= value.indexOf('.') != value.lastIndexOf('.');
    }
    return malformed ? verifier.rejectMalformed() : TokenClaims.NONE;
  }

  /** Tells {@code done} once, on any thread. The request is not read after this returns. */
  public void verify(
      RequestView request,
      RequestTarget target,
      IpAddress clientAddress,
      Consumer<TokenClaims> done) {
    LenientJwt token =
        Arrays.stream(places)
            .flatMap(place -> LenientJwt.findIn(valueOf(place, request, target)).stream())
            .findFirst()
            .orElseThrow();
    verifier.verify(token, clientAddress, done);
  }

  /** A claim, in the terms of {@link HeaderQueryOrCookieReader#read}. */
  static @Nullable String claim(TokenClaims claims, String name) {
    return claims.status() == TokenClaims.Status.AMBIGUOUS
        ? HeaderQueryOrCookieReader.AMBIGUOUS
        : claims.get(name);
  }

  private static String valueOf(
      HeaderQueryOrCookieReader place, RequestView request, RequestTarget target) {
    return Objects.toString(place.readAsSent(request, target), "");
  }
}

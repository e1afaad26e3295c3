package dev.weir.token;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.weir.policy.JwtSettings;
import dev.weir.token.TokenClaims.Status;
import java.math.BigDecimal;
import java.text.ParseException;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates tokens under one policy's settings. The signature, which costs most, comes last. */
record JwtValidator(JwtSettings settings, Set<String> claimNames) {
  /** For a token that names no key. */
  private static final int MAX_KEYS_TRIED = 8;

  /**
   * What was found, which holds between two times of the wall clock and under one set of keys.
   *
   * @param keyMayBeNew whether a key that is not known yet could make the token good
   */
  record ValidationResult(
      TokenClaims claims,
      long fromMillis,
      long untilMillis,
      Set<JwtVerificationKey> keys,
      boolean keyMayBeNew) {
    static ValidationResult bad(Status fault, boolean keyMayBeNew) {
      return new ValidationResult(TokenClaims.of(fault), 0, 0, Set.of(), keyMayBeNew);
    }
  }

  ValidationResult inspect(String token, Set<JwtVerificationKey> keys, long nowMillis) {
    try {
      return inspect(SignedJWT.parse(token), keys, nowMillis);
    } catch (ParseException | RuntimeException notAToken) {
      return ValidationResult.bad(Status.MALFORMED, false);
    }
  }

  private ValidationResult inspect(SignedJWT token, Set<JwtVerificationKey> keys, long nowMillis)
      throws ParseException {
    JWSHeader header = token.getHeader();
    JWTClaimsSet claims = token.getJWTClaimsSet();
    long leeway = settings.leeway().toMillis();
    Date notBefore = claims.getNotBeforeTime();
    Date expiry = claims.getExpirationTime();
    long from = notBefore == null ? Long.MIN_VALUE : notBefore.toInstant().toEpochMilli() - leeway;
    long until = expiry == null ? Long.MAX_VALUE : expiry.toInstant().toEpochMilli() + leeway;
    Status fault = faultIn(token, claims);
    if (fault == null && (nowMillis < from || nowMillis >= until)) {
      fault = nowMillis < from ? Status.NOT_YET_VALID : Status.EXPIRED;
    }
    if (fault != null) {
      return ValidationResult.bad(fault, false);
    }
    List<JwtVerificationKey> fitting =
        keys.stream().filter(k -> k.fits(header)).limit(MAX_KEYS_TRIED).toList();
    if (fitting.isEmpty()) {
      return ValidationResult.bad(Status.UNKNOWN_KEY, true);
    }
    if (fitting.stream().noneMatch(key -> key.signed(token))) {
      return ValidationResult.bad(Status.BAD_SIGNATURE, header.getKeyID() == null);
    }
    TokenClaims good = wanted(token.getPayload().toJSONObject());
    return new ValidationResult(good, from, until, keys, false);
  }

  private @Nullable Status faultIn(SignedJWT token, JWTClaimsSet claims) {
    JWSAlgorithm algorithm = token.getHeader().getAlgorithm();
    if (token.getHeader().getCriticalParams() != null) {
      return Status.MALFORMED;
    }
    if (JWSAlgorithm.Family.HMAC_SHA.contains(algorithm)
            != (settings.keys() instanceof JwtSettings.Secret)
        || !allows(settings.algorithms(), List.of(algorithm.getName()))) {
      return Status.WRONG_ALGORITHM;
    }
    if (!allows(settings.issuers(), Collections.singletonList(claims.getIssuer()))) {
      return Status.WRONG_ISSUER;
    }
    if (!allows(settings.audiences(), claims.getAudience())) {
      return Status.WRONG_AUDIENCE;
    }
    return settings.requiresExpiry() && claims.getExpirationTime() == null
        ? Status.NO_EXPIRY
        : null;
  }

  private static boolean allows(List<String> allowed, List<String> given) {
    return allowed.isEmpty() || allowed.stream().anyMatch(given::contains);
  }

  private TokenClaims wanted(Map<String, Object> payload) {
    Set<String> names = new HashSet<>(claimNames);
    if (names.remove(TokenClaims.EVERY_CLAIM)) {
      addNames(payload, "", names);
    }
    Map<String, String> values = new HashMap<>();
    Map<String, List<String>> members = new HashMap<>();
    for (String name : names) {
      Object value = find(payload, name);
      String text = text(value);
      if (text == null || text.isBlank()) {
        continue;
      }
      values.put(name, text);
      if (value instanceof List<?> items) {
        members.put(name, items.stream().flatMap(item -> Stream.ofNullable(text(item))).toList());
      } else if (name.equals("scope") || name.equals("scp")) {
        members.put(name, List.of(text.split(" ", -1)));
      }
    }
    return new TokenClaims(Status.GOOD, Map.copyOf(values), Map.copyOf(members));
  }

  private static void addNames(Map<?, ?> object, String prefix, Set<String> names) {
    object.forEach(
        (name, value) -> {
          if (value instanceof Map<?, ?> inner) {
            addNames(inner, prefix + name + ".", names);
          } else {
            names.add(prefix + name);
          }
        });
  }

  /** A dot steps into an object, unless it is a part of a name, as in a URL. */
  private static @Nullable Object find(Map<?, ?> object, String name) {
    Object found = object.get(name);
    for (int dot = name.indexOf('.'); found == null && dot >= 0; dot = name.indexOf('.', dot + 1)) {
      if (object.get(name.substring(0, dot)) instanceof Map<?, ?> inner) {
        found = find(inner, name.substring(dot + 1));
      }
    }
    return found;
  }

  private static @Nullable String text(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return items.stream()
          .map(JwtValidator::text)
          .filter(Objects::nonNull)
          .sorted()
          .collect(Collectors.joining(","));
    }
    if (value instanceof Double number) {
      return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
    return value == null || value instanceof Map ? null : value.toString();
  }
}

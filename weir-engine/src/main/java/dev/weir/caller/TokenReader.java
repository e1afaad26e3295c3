package dev.weir.caller;

import dev.weir.policy.Jwt;
import dev.weir.request.Address;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.token.Claims;
import dev.weir.token.Verifier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds a request's token, and has it verified. Thread-safe. */
public final class TokenReader {
  private static final int MAX_LENGTH = 32 * 1024;

  private final Field[] places;
  private final Verifier verifier;

  TokenReader(Jwt settings, Verifier verifier) {
    this.places = settings.from().stream().map(Field::new).toArray(Field[]::new);
    this.verifier = verifier;
  }

  /** The request's claims if they are known at once, and otherwise null: call {@link #verify}. */
  public @Nullable Claims recall(Request request, Target target, long now) {
    String token = find(request, target);
    if (token == null) {
      return Claims.NONE;
    }
    return Field.isAmbiguous(token)
        ? Claims.of(Claims.Status.AMBIGUOUS)
        : verifier.recall(token, now);
  }

  /** Tells {@code done} once, on any thread. The request is not read after this returns. */
  public void verify(Request request, Target target, Address caller, Consumer<Claims> done) {
    verifier.verify(String.valueOf(find(request, target)), caller, done);
  }

  /** A claim, in the terms of {@link Field#read}. */
  static @Nullable String claim(Claims claims, String name) {
    return claims.status() == Claims.Status.AMBIGUOUS ? Field.AMBIGUOUS : claims.get(name);
  }

  private @Nullable String find(Request request, Target target) {
    for (Field place : places) {
      CharSequence value = place.read(request, target);
      if (value != null && value.length() <= MAX_LENGTH) {
        String token = Field.withoutBearer(value.toString());
        if (Field.isAmbiguous(token) || token.indexOf('.') != token.lastIndexOf('.')) {
          return token;
        }
      }
    }
    return null;
  }
}

package dev.weir.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.identity.LimitKeyInputs;
import dev.weir.policy.AccessPolicy;
import dev.weir.request.IpAddress;
import dev.weir.route.ResolvedClientOrigin;
import dev.weir.token.FairWorkQueue;
import java.net.URLEncoder;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A route's {@code auth}, {@code allow} and {@code deny}, compiled. Thread-safe. */
public final class CompiledAccess {
  /** What came of checking a password. */
  public enum PasswordResult {
    RIGHT,
    WRONG,
    /** Too many were waiting for this one to be checked. */
    BUSY
  }

  private final AccessPolicy policy;
  private final boolean readsClaims;
  private final CompiledAccessRule[] allow;
  private final CompiledAccessRule[] deny;
  private final @Nullable AutoReloadingFile<PasswordFile> passwords;
  private final FairWorkQueue passwordChecks;

  CompiledAccess(
      AccessPolicy policy,
      boolean readsClaims,
      CompiledAccessRule[] allow,
      CompiledAccessRule[] deny,
      @Nullable AutoReloadingFile<PasswordFile> passwords,
      FairWorkQueue passwordChecks) {
    this.policy = policy;
    this.readsClaims = readsClaims;
    this.allow = allow;
    this.deny = deny;
    this.passwords = passwords;
    this.passwordChecks = passwordChecks;
  }

  public AccessPolicy policy() {
    return policy;
  }

  public boolean readsClaims() {
    return readsClaims;
  }

  public @Nullable AccessDenial checkAddress(ResolvedClientOrigin origin) {
    AccessDenial denial = null;
    for (int i = 0; denial == null && i < deny.length; i++) {
      denial = deny[i].findByAddress(origin, true);
    }
    for (int i = 0; denial == null && i < allow.length; i++) {
      denial = allow[i].findByAddress(origin, false);
    }
    return denial;
  }

  public @Nullable AccessDenial checkIdentity(LimitKeyInputs request) {
    AccessDenial denial = null;
    for (int i = 0; denial == null && i < deny.length; i++) {
      denial = deny[i].findByIdentity(request, true);
    }
    for (int i = 0; denial == null && i < allow.length; i++) {
      denial = allow[i].findByIdentity(request, false);
    }
    return denial;
  }

  /** Whether these are known to be right already. If not, {@link #verify} must decide. */
  public boolean recalls(BasicCredentials given) {
    return requireNonNull(passwords).get().recalls(given);
  }

  /** Checks a password on another thread, in its address's turn, and tells {@code done} once. */
  public void verify(BasicCredentials given, IpAddress from, Consumer<PasswordResult> done) {
    IpAddress client = from.clientNetwork();
    if (!passwordChecks.enter(client)) {
      done.accept(PasswordResult.BUSY);
      return;
    }
    passwordChecks.run(
        client,
        () -> {
          boolean right = false;
          try {
            right = requireNonNull(passwords).get().verify(given);
          } finally {
            passwordChecks.leave(client);
            done.accept(right ? PasswordResult.RIGHT : PasswordResult.WRONG);
          }
        });
  }

  /** The {@code WWW-Authenticate} of a 401. Browsers look for {@code Basic} only at its start. */
  public String challenge(boolean tokenWasBad) {
    AccessPolicy.Authentication auth = requireNonNull(policy.auth());
    int slash = auth.name().lastIndexOf('/');
    String realm =
        " realm=\""
            + (slash < 0 ? "weir" : URLEncoder.encode(auth.name().substring(0, slash), UTF_8))
            + '"';
    StringJoiner schemes = new StringJoiner(", ").setEmptyValue("Bearer" + realm);
    if (auth.passwordFile() != null) {
      schemes.add("Basic" + realm + ", charset=\"UTF-8\"");
    }
    if (auth.jwt()) {
      schemes.add("Bearer" + realm + (tokenWasBad ? ", error=\"invalid_token\"" : ""));
    }
    if (auth.apiKey()) {
      schemes.add("ApiKey" + realm);
    }
    return schemes.toString();
  }
}

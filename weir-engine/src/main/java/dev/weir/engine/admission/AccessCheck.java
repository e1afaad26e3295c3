package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.access.AccessDenial;
import dev.weir.access.BasicCredentials;
import dev.weir.access.CompiledAccess;
import dev.weir.access.CompiledAccess.PasswordResult;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.identity.ClientDirectory;
import dev.weir.identity.ClientIdentity;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.AccessPolicy.Authentication;
import dev.weir.request.RequestView;
import dev.weir.token.TokenClaims;
import java.util.Locale;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Takes one request through its route's {@code auth}, {@code allow} and {@code deny}. */
public final class AccessCheck {
  /** How far the check has got. */
  enum AccessStatus {
    PASSED,
    NEEDS_PASSWORD_CHECK,
    NEEDS_FORWARD_AUTH,
    BUSY,
    UNAUTHENTICATED,
    FORBIDDEN
  }

  private final CompiledAccess access;
  private final RequestContext context;
  private final ClientDirectory clients;
  private @Nullable BasicCredentials credentials;
  private @Nullable PasswordResult password;
  private @Nullable Boolean forwardAuthPassed;
  private @Nullable AccessDenial denial;
  private boolean tokenWasBad;
  private boolean needsForwardAuth;

  AccessCheck(CompiledAccess access, RequestContext context, ClientDirectory clients) {
    this.access = access;
    this.context = context;
    this.clients = clients;
  }

  /** The rules that apply. For an ambiguous request they may be those of another route. */
  public AccessPolicy policy() {
    return access.policy();
  }

  /** Null unless a rule has refused the request. */
  public @Nullable AccessDenial denial() {
    return denial;
  }

  /** The {@code WWW-Authenticate} for a 401. */
  public String challenge() {
    return access.challenge(tokenWasBad);
  }

  /** Whether the request could be meant for routes whose rules cannot all be applied. */
  public boolean isAmbiguous() {
    return context.ambiguous;
  }

  public boolean awaitsForwardAuth() {
    return needsForwardAuth && forwardAuthPassed == null;
  }

  public boolean hasPassedForwardAuth() {
    return Boolean.TRUE.equals(forwardAuthPassed);
  }

  /**
   * Records the service's verdict. If it is a pass, the request has the service's headers by now.
   */
  public void onForwardAuth(boolean passed) {
    forwardAuthPassed = passed;
    context.identifyAs(null);
  }

  boolean readsClaims() {
    return access.readsClaims();
  }

  boolean allowsAddress() {
    denial = access.checkAddress(context.origin());
    return denial == null;
  }

  /** Goes as far as it can without waiting. The request's token must have been verified. */
  AccessStatus evaluate() {
    CompiledRoute route = context.route();
    if (route != null && !context.overridden && context.rules().needsNoCredentials(route)) {
      return AccessStatus.PASSED;
    }
    Authentication auth = policy().auth();
    AccessStatus status = auth == null ? AccessStatus.PASSED : authenticate(auth);
    if (status != AccessStatus.PASSED) {
      return status;
    }
    denial = access.checkIdentity(context);
    return denial == null ? AccessStatus.PASSED : AccessStatus.FORBIDDEN;
  }

  /**
   * After {@code NEEDS_PASSWORD_CHECK}. Once {@code done} has run on the scheduler, evaluate again.
   */
  void verifyPassword(Executor scheduler, Runnable done) {
    access.verify(
        requireNonNull(credentials),
        context.address(),
        result ->
            scheduler.execute(
                () -> {
                  password = result;
                  done.run();
                }));
  }

  /** The cheap ways come first. Only a name that the credentials prove counts as the client's. */
  private AccessStatus authenticate(Authentication auth) {
    if (!context.rules().checksClient()) {
      return reject(auth, "preflight");
    }
    RequestView request = context.request();
    TokenClaims claims = context.claims();
    ClientIdentity client =
        auth.jwt() && claims.status() == TokenClaims.Status.GOOD
            ? clients.provenByToken(request, context.target(), claims)
            : auth.apiKey() ? clients.provenByKey(request, context.target(), claims) : null;
    credentials =
        client != null || auth.passwordFile() == null ? null : BasicCredentials.of(request);
    if (credentials != null) {
      if (password == PasswordResult.RIGHT || (password == null && access.recalls(credentials))) {
        client = clients.provenAs(credentials.user(), request, context.target(), claims);
      } else if (password != PasswordResult.WRONG) {
        return password == null ? AccessStatus.NEEDS_PASSWORD_CHECK : AccessStatus.BUSY;
      }
    }
    if (client != null) {
      context.identifyAs(client);
      return AccessStatus.PASSED;
    }
    if (auth.forward() == null) {
      return reject(auth, faultOf(auth, claims.status()));
    }
    needsForwardAuth = true;
    if (forwardAuthPassed == null) {
      return AccessStatus.NEEDS_FORWARD_AUTH;
    }
    return forwardAuthPassed ? AccessStatus.PASSED : reject(auth, "forward");
  }

  private String faultOf(Authentication auth, TokenClaims.Status token) {
    tokenWasBad = auth.jwt() && token != TokenClaims.Status.ABSENT;
    if (tokenWasBad) {
      return "token_" + token.name().toLowerCase(Locale.ROOT);
    }
    if (credentials != null) {
      return "wrong_password";
    }
    return auth.apiKey() && clients.hasKey(context.request(), context.target())
        ? "unknown_api_key"
        : "no_credentials";
  }

  private AccessStatus reject(Authentication auth, String cause) {
    denial = new AccessDenial(auth.name(), cause);
    return AccessStatus.UNAUTHENTICATED;
  }
}

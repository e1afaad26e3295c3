package dev.weir.policy;

import dev.weir.plugin.UpstreamRef;
import dev.weir.request.IpNetwork;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who may use a route.
 *
 * @param auth the nearest level's; null for none
 * @param allow every level's, each of which must hold in all of its keys
 * @param deny every level's, any key of which refuses
 * @param forwardsPreflights whether {@code cors: upstream} lets preflights by without credentials
 */
public record AccessPolicy(
    @Nullable Authentication auth,
    List<AccessRule> allow,
    List<AccessRule> deny,
    boolean forwardsPreflights) {
  /**
   * The ways to authenticate, of which any one will do.
   *
   * @param name the full name of the key, such as {@code orders/auth}
   * @param passwordFile for {@code basic}
   */
  public record Authentication(
      String name,
      boolean apiKey,
      boolean jwt,
      @Nullable Path passwordFile,
      @Nullable ForwardAuth forward) {
    /** As a policy names them. */
    public List<String> methods() {
      return Stream.of(
              apiKey ? "api_key" : "",
              jwt ? "jwt" : "",
              passwordFile != null ? "basic" : "",
              forward != null ? "forward" : "")
          .filter(word -> !word.isEmpty())
          .toList();
    }

    boolean isAsStrictAs(Authentication other) {
      return (!apiKey || other.apiKey)
          && (!jwt || other.jwt)
          && (passwordFile == null || passwordFile.equals(other.passwordFile))
          && (forward == null || forward.equals(other.forward));
    }
  }

  /** A service that is asked about each request, and the headers of its response to pass on. */
  public record ForwardAuth(UpstreamRef service, List<String> copyHeaders) {}

  /**
   * One {@code allow} or {@code deny}. A key that is absent is empty.
   *
   * @param name its full name, such as {@code orders/allow}
   * @param claims for each claim, the values of which it must contain one
   */
  public record AccessRule(
      String name,
      List<IpNetwork> ips,
      @Nullable Path ipsFile,
      Set<String> clients,
      Set<String> plans,
      Map<String, List<String>> claims) {
    public boolean readsAddress() {
      return !ips.isEmpty() || ipsFile != null;
    }

    public boolean readsIdentity() {
      return !(clients.isEmpty() && plans.isEmpty() && claims.isEmpty());
    }

    private AccessRule addressesOnly(String newName) {
      return new AccessRule(newName, ips, ipsFile, Set.of(), Set.of(), Map.of());
    }

    private boolean saysTheSameAs(AccessRule other) {
      return addressesOnly("").equals(other.addressesOnly(""))
          && clients.equals(other.clients)
          && plans.equals(other.plans)
          && claims.equals(other.claims);
    }
  }

  /** Whether clients themselves send their credentials in this header. */
  public static boolean isLoginHeader(String name) {
    return name.equalsIgnoreCase("authorization") || name.equalsIgnoreCase("cookie");
  }

  /** Whether anyone may use the route. */
  public boolean isOpen() {
    return auth == null && allow.isEmpty() && deny.isEmpty();
  }

  public Stream<AccessRule> rules() {
    return Stream.concat(deny.stream(), allow.stream());
  }

  /** Whether it needs more of a request than its address. */
  public boolean readsIdentity() {
    return auth != null || rules().anyMatch(AccessRule::readsIdentity);
  }

  /** Whether a password file names its clients, whatever {@code clients.from} says. */
  public boolean namesUsers() {
    return auth != null && auth.passwordFile != null;
  }

  public @Nullable ForwardAuth forward() {
    return auth == null ? null : auth.forward;
  }

  /** The part that needs only a request's address. */
  public AccessPolicy addressesOnly() {
    return new AccessPolicy(null, addressesOnly(allow), addressesOnly(deny), forwardsPreflights);
  }

  private static List<AccessRule> addressesOnly(List<AccessRule> rules) {
    return rules.stream()
        .filter(AccessRule::readsAddress)
        .map(rule -> rule.addressesOnly(rule.name))
        .toList();
  }

  /** Whether every request that this admits is sure to be admitted by the other. */
  public boolean isAsStrictAs(AccessPolicy other) {
    return (other.auth == null || (auth != null && auth.isAsStrictAs(other.auth)))
        && includes(allow, other.allow)
        && includes(deny, other.deny);
  }

  private static boolean includes(List<AccessRule> rules, List<AccessRule> others) {
    return others.stream().allMatch(other -> rules.stream().anyMatch(other::saysTheSameAs));
  }
}

package dev.weir.gateway.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.admin.AdminRouter.AccessKind;
import dev.weir.gateway.http.RequestHead;
import dev.weir.policy.ServerSettings;
import dev.weir.request.HostNormalizer;
import dev.weir.request.Sha256;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * The rules of the admin port, applied to one request.
 *
 * @param admin null for a connection that has outlived its port, which may do nothing private
 */
record AdminAccessCheck(ServerSettings.@Nullable AdminSettings admin, RequestHead request) {
  private static final String BEARER = "Bearer ";

  /** Null if the request may go on. */
  @Nullable AdminResponse refusal(AccessKind kind) {
    if (kind == AccessKind.PROBE || kind == AccessKind.PAGE) {
      return null;
    }
    if (isFromAnotherOrigin()) {
      return AdminResponse.problem(403, "A page from another origin may not use the admin port.");
    }
    if (hasToken()) {
      return null;
    }
    if (kind == AccessKind.CHANGE) {
      return tokenNeeded("A change");
    }
    if (admin == null || !isLoopback(admin.listen().host())) {
      return kind == AccessKind.METRICS ? null : tokenNeeded("Reading on this interface");
    }
    // A scraper may know this machine by any name. Every browser sends Accept-Language.
    boolean isScraper =
        kind == AccessKind.METRICS && !request.headers().contains(HttpHeaderNames.ACCEPT_LANGUAGE);
    return isScraper || hasFixedHost()
        ? null
        : tokenNeeded("Reading under a host name other than localhost");
  }

  boolean hasToken() {
    String sent = request.headers().get(HttpHeaderNames.AUTHORIZATION, "");
    return admin != null
        && admin.token() != null
        && sent.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && MessageDigest.isEqual(
            Sha256.of(sent.substring(BEARER.length()).trim().getBytes(ISO_8859_1)),
            Sha256.of(admin.token().getBytes(UTF_8)));
  }

  private AdminResponse tokenNeeded(String subject) {
    if (admin == null || admin.token() == null) {
      return AdminResponse.problem(
          403,
          subject
              + " needs the admin token, and none is set. Add to the policy:"
              + " admin: { token: \"${ADMIN_TOKEN}\" }");
    }
    String detail =
        request.headers().contains(HttpHeaderNames.AUTHORIZATION)
            ? "That is not the admin token."
            : subject + " needs the admin token, sent as Authorization: Bearer TOKEN.";
    return AdminResponse.problem(401, detail).with("WWW-Authenticate", "Bearer");
  }

  /** The browser's own word comes first, since a proxy may have changed the Host. */
  private boolean isFromAnotherOrigin() {
    String site = request.headers().get("sec-fetch-site");
    if (site != null) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    String origin = request.headers().get(HttpHeaderNames.ORIGIN);
    return origin != null
        && !origin.equalsIgnoreCase("http://" + request.host())
        && !origin.equalsIgnoreCase("https://" + request.host());
  }

  /** Whether the Host is one that no outsider's DNS can point at this machine. */
  private boolean hasFixedHost() {
    String host = HostNormalizer.normalize(request.host());
    return host.isEmpty()
        || host.equals("localhost")
        || NetUtil.isValidIpV4Address(host)
        || NetUtil.isValidIpV6Address(host);
  }

  private static boolean isLoopback(String host) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    return address == null ? host.equals("localhost") : address.isLoopbackAddress();
  }
}

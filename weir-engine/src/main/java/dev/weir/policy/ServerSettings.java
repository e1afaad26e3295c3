package dev.weir.policy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The top-level settings that only a server reads.
 *
 * @param threads event loops, or 0 for one for each core
 * @param admin the admin port, or null for {@code admin: false}
 * @param decisionService where other proxies ask, or null for nowhere
 * @param maxStreams the most HTTP/2 streams at once on one connection
 * @param stateDir where long limits are saved, or null for the default
 * @param acmeChallenges the folder that holds {@code .well-known/acme-challenge}, or null for none
 */
public record ServerSettings(
    List<ListenerSettings> listen,
    int threads,
    Transport transport,
    @Nullable AdminSettings admin,
    @Nullable Endpoint decisionService,
    ShutdownSettings shutdown,
    ClientTimeouts timeouts,
    int maxHeaderBytes,
    int maxConnections,
    int maxStreams,
    Set<HeaderStyle> rateLimitHeaders,
    @Nullable Path stateDir,
    TelemetrySettings telemetry,
    @Nullable Path acmeChallenges) {

  /** A host or address and a port. Port 0 asks for any free one. */
  public record Endpoint(String host, int port) {}

  /**
   * One address for clients.
   *
   * @param tls its certificates, the default first; none for plain HTTP
   */
  public record ListenerSettings(
      Endpoint address, List<TlsSettings.CertificateAndKey> tls, boolean proxyProtocol) {}

  /**
   * The admin port.
   *
   * @param explicit whether the policy names the address, rather than taking the default
   * @param token the Bearer token that guards it
   */
  public record AdminSettings(Endpoint listen, boolean explicit, @Nullable String token) {
    @Override
    public String toString() {
      String guard = token == null ? "none" : "(hidden)";
      return "Admin[listen=" + listen + ", explicit=" + explicit + ", token=" + guard + "]";
    }
  }

  public record ShutdownSettings(Duration delay, Duration drain) {}

  /**
   * How long a client may take.
   *
   * @param headers from a request's first byte to the end of its headers
   * @param idle silence within a body, either way
   * @param keepAlive between requests
   */
  public record ClientTimeouts(Duration headers, Duration idle, Duration keepAlive) {}

  public enum Transport {
    AUTO,
    IO_URING,
    EPOLL,
    NIO
  }

  public enum HeaderStyle {
    X_RATELIMIT,
    IETF
  }
}

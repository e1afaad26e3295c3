package dev.weir.gateway.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.weir.policy.TlsSettings;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.handler.ssl.SslHandler;
import io.netty.internal.tcnative.SSL;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;

/** TLS to an upstream's servers, with whatever its files held last. */
public final class UpstreamTls {
  private final TlsSettings.UpstreamTlsSettings settings;
  private final WatchedTlsFiles<UpstreamTlsContexts> contexts;

  private UpstreamTls(
      TlsSettings.UpstreamTlsSettings settings, WatchedTlsFiles<UpstreamTlsContexts> contexts) {
    this.settings = settings;
    this.contexts = contexts;
  }

  /**
   * Not for an event loop, as it may read files.
   *
   * @throws UncheckedIOException if they cannot be used; never for a policy that {@code watcher}
   *     has loaded, which the gateway sees to first
   */
  public static UpstreamTls of(
      TlsSettings.UpstreamTlsSettings settings, CertificateLoader watcher) {
    try {
      return new UpstreamTls(settings, watcher.client(settings));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /**
   * A handler for one connection, to be followed by {@link TlsCloseHandler#HANDLER}. Its handshake
   * has no time limit of its own.
   *
   * @param host the server's name or IP address, as the policy has it
   * @param http2 whether ALPN offers {@code h2} alone, or else {@code http/1.1} alone
   * @param compatible whether to use the JDK's slower TLS, which offers more algorithms
   */
  public SslHandler newHandler(
      ByteBufAllocator allocator, String host, int port, boolean http2, boolean compatible) {
    String given = requireNonNullElse(settings.serverName(), host);
    String name = given.endsWith(".") ? given.substring(0, given.length() - 1) : given;
    SslHandler handler = contexts.get().get(http2, compatible).newHandler(allocator, name, port);
    if (!NetUtil.isValidIpV4Address(name) && !NetUtil.isValidIpV6Address(name)) {
      askFor(name, handler.engine());
    }
    return TlsContexts.untimed(handler);
  }

  /** Left alone, neither provider would send a name with no dot or with an underscore as SNI. */
  private static void askFor(String name, SSLEngine engine) {
    SSLParameters parameters = engine.getSSLParameters();
    try {
      parameters.setServerNames(List.of(new SNIHostName(name)));
    } catch (IllegalArgumentException notForTheJdk) {
      // UpstreamCertificateVerifier compares the name instead. The JDK's engine would ignore a null
      // here.
      parameters.setEndpointIdentificationAlgorithm("");
      if (engine instanceof ReferenceCountedOpenSslEngine openSsl) {
        SSL.setTlsExtHostName(openSsl.sslPointer(), name);
      } else {
        parameters.setServerNames(
            List.of(
                new SNIServerName(StandardConstants.SNI_HOST_NAME, name.getBytes(US_ASCII)) {}));
      }
    }
    engine.setSSLParameters(parameters);
  }
}

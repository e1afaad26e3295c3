package dev.weir.gateway.tls;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.OpenSslSessionContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import java.security.NoSuchAlgorithmException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;

/** The versions, ciphers and provider of every TLS connection, in either direction. */
final class TlsContexts {
  /** Forward secrecy and authenticated encryption only, all of which HTTP/2 allows. */
  private static final List<String> CIPHERS =
      List.of(
          "TLS_AES_128_GCM_SHA256",
          "TLS_AES_256_GCM_SHA384",
          "TLS_CHACHA20_POLY1305_SHA256",
          "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
          "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
          "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
          "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
          "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256");

  private static final long SESSION_SECONDS = 2 * 60 * 60;

  private TlsContexts() {}

  /** Finishes a context that offers these protocols through ALPN, best first. */
  static SslContext build(SslContextBuilder builder, String... protocols) throws SSLException {
    return finish(
        builder
            .sslProvider(OpenSsl.isAvailable() ? SslProvider.OPENSSL : SslProvider.JDK)
            .ciphers(CIPHERS, SupportedCipherSuiteFilter.INSTANCE),
        protocols);
  }

  /**
   * The same for a server that such a context cannot reach. BoringSSL offers neither P-521 nor
   * EdDSA signatures, and Netty has no setting for that; the JDK offers both, and its older ciphers
   * too.
   */
  static SslContext buildCompatible(SslContextBuilder builder, String protocol)
      throws SSLException {
    Set<String> ciphers = new LinkedHashSet<>(CIPHERS);
    try {
      ciphers.addAll(List.of(SSLContext.getDefault().getDefaultSSLParameters().getCipherSuites()));
    } catch (NoSuchAlgorithmException e) {
      throw new SSLException("the JDK has no TLS", e);
    }
    return finish(
        builder.sslProvider(SslProvider.JDK).ciphers(ciphers, SupportedCipherSuiteFilter.INSTANCE),
        protocol);
  }

  private static SslContext finish(SslContextBuilder builder, String... protocols)
      throws SSLException {
    SslContext context =
        builder
            .protocols("TLSv1.3", "TLSv1.2")
            .applicationProtocolConfig(
                new ApplicationProtocolConfig(
                    ApplicationProtocolConfig.Protocol.ALPN,
                    ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                    ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                    protocols))
            // A task would run on the same thread, after leaving and re-entering the handshake.
            .option(OpenSslContextOption.USE_TASKS, false)
            .sessionTimeout(SESSION_SECONDS)
            .build();
    if (context.sessionContext() instanceof OpenSslSessionContext sessions) {
      // With no keys given, BoringSSL makes and rotates its own. A server then needs no cache.
      sessions.setTicketKeys();
      sessions.setSessionCacheEnabled(context.isClient());
    }
    return context;
  }

  /** Leaves the handshake's time limit to the owner's deadline, which needs no timer. */
  static SslHandler untimed(SslHandler handler) {
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }
}

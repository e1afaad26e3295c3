package dev.weir.gateway.tls;

import dev.weir.policy.TlsSettings;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What connections to a server start from, for each protocol that they can offer. */
record UpstreamTlsContexts(
    SslContext http1, SslContext http2, SslContext compatibleHttp1, SslContext compatibleHttp2) {
  SslContext get(boolean forHttp2, boolean compatible) {
    if (compatible) {
      return forHttp2 ? compatibleHttp2 : compatibleHttp1;
    }
    return forHttp2 ? http2 : http1;
  }

  static List<Path> files(TlsSettings.UpstreamTlsSettings settings) {
    return Stream.of(settings.ca(), settings.cert(), settings.key())
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  static UpstreamTlsContexts load(
      TlsSettings.UpstreamTlsSettings settings,
      @Nullable KeyAndCertificateChain identity,
      TlsFileSnapshot files)
      throws IOException {
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .endpointIdentificationAlgorithm(settings.verify() ? "HTTPS" : null);
    if (!settings.verify()) {
      builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
    } else {
      Path ca = settings.ca();
      builder.trustManager(
          new UpstreamCertificateVerifier(
              JdkTlsContext.trustManager(
                  ca == null ? null : new PemFile(ca, files).certificates())));
    }
    if (identity != null) {
      builder.keyManager(identity.key, identity.chain);
    }
    return new UpstreamTlsContexts(
        TlsContexts.build(builder, ApplicationProtocolNames.HTTP_1_1),
        TlsContexts.build(builder, ApplicationProtocolNames.HTTP_2),
        TlsContexts.buildCompatible(builder, ApplicationProtocolNames.HTTP_1_1),
        TlsContexts.buildCompatible(builder, ApplicationProtocolNames.HTTP_2));
  }
}

package dev.weir.gateway.tls;

import dev.weir.policy.Tls;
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
record ClientContexts(SslContext http1, SslContext http2) {
  static List<Path> files(Tls.Client settings) {
    return Stream.of(settings.ca(), settings.cert(), settings.key())
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  static ClientContexts load(Tls.Client settings, @Nullable Identity identity, Snapshot files)
      throws IOException {
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .endpointIdentificationAlgorithm(settings.verify() ? "HTTPS" : null);
    if (!settings.verify()) {
      builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
    } else if (settings.ca() != null) {
      builder.trustManager(new Pem(settings.ca(), files).certificates());
    }
    if (identity != null) {
      builder.keyManager(identity.key, identity.chain);
    }
    return new ClientContexts(
        Contexts.build(builder, ApplicationProtocolNames.HTTP_1_1),
        Contexts.build(builder, ApplicationProtocolNames.HTTP_2));
  }
}

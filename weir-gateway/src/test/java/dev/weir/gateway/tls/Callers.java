package dev.weir.gateway.tls;

import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** The JDK's TLS sockets as callers. */
final class Callers {
  private Callers() {}

  /** Connects and shakes hands, asking for this name unless it is null. */
  static Wire connect(SSLContext context, int port, String name) {
    try {
      SSLSocket socket =
          (SSLSocket)
              context.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
      Wire wire = new Wire(socket);
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setServerNames(name == null ? List.of() : List.of(new SNIHostName(name)));
      socket.setSSLParameters(parameters);
      socket.startHandshake();
      return wire;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Certificate shown(SSLContext context, int port, String name) {
    try (Wire wire = connect(context, port, name)) {
      return ((SSLSocket) wire.socket()).getSession().getPeerCertificates()[0];
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A policy's line for one listener with TLS. */
  static String listen(String tls) {
    return "listen: { address: '127.0.0.1:0', tls: " + tls + " }\n";
  }
}

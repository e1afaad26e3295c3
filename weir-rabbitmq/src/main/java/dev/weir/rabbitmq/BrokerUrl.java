package dev.weir.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/**
 * Reads an AMQP URL. The client's own reader takes a host with an underscore for localhost, a
 * trailing slash for a virtual host without a name, and quotes the password in its errors.
 */
final class BrokerUrl {
  private static final Pattern URL =
      Pattern.compile(
          "(?i)amqp(?<tls>s)?://(?:(?<user>[^:/]*)(?::(?<password>[^/]*))?@)?"
              + "(?<host>\\[[^\\]]+]|[^:/?@]+)(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<vhost>[^?@]+)?)?(?<query>\\?[^@]*)?");

  private BrokerUrl() {}

  static void configure(ConnectionFactory factory, String url) throws IOException {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw unreadable();
    }
    try {
      if (parts.group("query") != null) {
        factory.setUri(new URI("amqp://options" + parts.group("query")));
      }
      factory.setHost(parts.group("host"));
      String port = parts.group("port");
      factory.setPort(port == null ? ConnectionFactory.USE_DEFAULT_PORT : Integer.parseInt(port));
      if (parts.group("user") != null) {
        factory.setUsername(decode(parts.group("user")));
      }
      if (parts.group("password") != null) {
        factory.setPassword(decode(parts.group("password")));
      }
      if (parts.group("vhost") != null) {
        factory.setVirtualHost(decode(parts.group("vhost")));
      }
      if (parts.group("tls") != null) {
        factory.useSslProtocol(SSLContext.getDefault());
        factory.enableHostnameVerification();
      }
    } catch (URISyntaxException | IllegalArgumentException quotesTheUrl) {
      throw unreadable();
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static IOException unreadable() {
    return new IOException(
        "'amqp' is not of the form amqp://USER:PASSWORD@HOST:PORT/VHOST, with each part escaped");
  }
}

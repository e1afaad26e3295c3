package dev.weir.loader;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.policy.ServerSettings;
import dev.weir.policy.Upstream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamKeysTest {
  @Test
  void aUrlHasItsSchemesPortWhichItsAuthorityLeavesOut() throws Exception {
    Upstream shop = shop("servers: [HTTPS://Shop.example, 'http://[::1]:443', 'http://a:80']");
    assertThat(shop.servers())
        .extracting(server -> server.url().authority())
        .containsExactly("shop.example", "[::1]:443", "a");
    assertThat(shop.servers().get(0).url()).isEqualTo(new Upstream.Url(true, "shop.example", 443));
  }

  @Test
  void theShortFormsKeepTheOtherDefaults() throws Exception {
    Upstream shop = shop("servers: http://a, health: /up, retries: 0, eject: false");
    assertThat(shop.health().path()).isEqualTo("/up");
    assertThat(shop.health().every()).isEqualTo(ofSeconds(5));
    assertThat(shop.retries()).isEqualTo(new Upstream.Retries(0, 0.1));
    assertThat(shop.eject()).isNull();
  }

  @Test
  void aNameServerIsAnAddressWithPort53UnlessItSaysOtherwise() throws Exception {
    Upstream shop = shop("servers: http://a, dns: { servers: [10.0.0.2, '::1', '[::1]:8600'] }");
    assertThat(shop.dns().servers())
        .containsExactly(
            new ServerSettings.Endpoint("10.0.0.2", 53),
            new ServerSettings.Endpoint("::1", 53),
            new ServerSettings.Endpoint("::1", 8600));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          health: { path: health }                 | starts with '/'
          health: { path: '/a b' }                 | percent-encode
          health: { every: 5s }                    | needs 'path'
          health: { path: /, interval: 5s }        | 'every'
          health: { path: /, host: 'http://a' }    | is not HOST or HOST:PORT
          eject: { after: 0 }                      | is not between 1 and
          retries: { budget: 0.1 }                 | needs a percent sign
          max_connections: 0                       | is not between 1 and
          protocol: h2                             | unknown value 'h2'
          dns: { servers: dns.example }            | 'dns.example'
          resolver: 10.0.0.2                       | 'dns'
          """)
  void aSlipIsNamed(String keys, String cause) {
    assertThatThrownBy(() -> shop("servers: http://a, " + keys)).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          servers: [http://a, http://A:80/]           | listed already
          servers: http://a, tls: { verify: false }   | no server is https://
          servers: http://a, max_waiting: 5           | no request waits
          """)
  void aKeyWithNoEffectIsWarnedOf(String keys, String cause) throws Exception {
    assertThat(load(keys).warnings()).singleElement().asString().contains(cause);
  }

  private static Upstream shop(String keys) throws PolicyException {
    return load(keys).policy().upstreams().get("shop");
  }

  private static LoadedPolicy load(String keys) throws PolicyException {
    String text = "routes: { api: { to: shop } }\nupstreams: { shop: { " + keys + " } }\n";
    return PolicyLoader.load(text, "weir.yaml", name -> null);
  }
}

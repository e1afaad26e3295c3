package dev.weir.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.policy.TrustedProxies;
import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientAddressResolverTest {
  private final ClientAddressResolver byNetwork =
      new ClientAddressResolver(new TrustedProxies(List.of(IpNetwork.parse("10.0.0.0/24")), 0));

  private static Sent sent(String peer, String lines) {
    String[] headers =
        Arrays.stream(lines == null ? new String[0] : lines.split("\\|"))
            .map(line -> "x-forwarded-for: " + line)
            .toArray(String[]::new);
    return Sent.of("GET /", headers).from(peer);
  }

  /** traefik 7067 and 9721 */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "192.0.2.1; 1.1.1.1, 2.2.2.2; 192.0.2.1; false",
        "10.0.0.1; 1.1.1.1, 192.0.2.1; 192.0.2.1; false",
        "10.0.0.1; 1.1.1.1|192.0.2.1; 192.0.2.1; false",
        "10.0.0.1; junk, 192.0.2.1:5000|10.0.0.2,, 10.0.0.3,; 192.0.2.1; false",
        "10.0.0.1; [2001:db8::7]:443; 2001:db8::7; false",
        "::ffff:10.0.0.1; ::ffff:192.0.2.1; 192.0.2.1; false",
        "10.0.0.1; ; 10.0.0.1; true",
        "10.0.0.1; 10.0.0.3, 10.0.0.2; 10.0.0.3; true",
        "10.0.0.1; 1.1.1.1, unknown, 10.0.0.2; 10.0.0.2; true"
      })
  void theClientIsTheFirstUntrustedAddressFromTheRight(
      String peer, String lines, String client, boolean isProxy) {
    assertThat(byNetwork.origin(sent(peer, lines)))
        .isEqualTo(new ResolvedClientOrigin(IpAddress.parse(client), isProxy));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "1; 1.1.1.1, 2.2.2.2; 2.2.2.2; false",
        "2; 1.1.1.1, 2.2.2.2|3.3.3.3; 2.2.2.2; false",
        "2; 1.1.1.1, 2.2.2.2, unix:; 2.2.2.2; false",
        "2; 1.1.1.1, junk, 3.3.3.3; 3.3.3.3; true",
        "2; 3.3.3.3; 3.3.3.3; true",
        "1; ; 192.0.2.1; true"
      })
  void hopsCountThePeerAsTheFirstProxy(int hops, String lines, String client, boolean isProxy) {
    ClientAddressResolver byHops = new ClientAddressResolver(new TrustedProxies(List.of(), hops));
    assertThat(byHops.origin(sent("192.0.2.1", lines)))
        .isEqualTo(new ResolvedClientOrigin(IpAddress.parse(client), isProxy));
  }

  @Test
  void onlyAnUntrustedPrivatePeerThatForwardsIsReported() {
    assertThat(byNetwork.isUntrustedProxy(sent("10.9.0.1", "1.1.1.1"))).isTrue();
    assertThat(byNetwork.isUntrustedProxy(sent("10.9.0.1", null))).isFalse();
    assertThat(byNetwork.isUntrustedProxy(sent("10.0.0.1", "1.1.1.1"))).isFalse();
    assertThat(byNetwork.isUntrustedProxy(sent("192.0.2.1", "1.1.1.1"))).isFalse();
  }
}

package dev.weir.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IpAddressTest {
  @ParameterizedTest
  @CsvSource({
    "192.0.2.7, 192.0.2.7",
    "0.0.0.0, 0.0.0.0",
    "' 192.0.2.7:4711 ', 192.0.2.7",
    "::ffff:192.0.2.7, 192.0.2.7",
    "[::FFFF:c000:207]:80, 192.0.2.7",
    "2001:0DB8:0:0:0:0:0:1, 2001:db8::1",
    "[2001:db8::1]:443, 2001:db8::1",
    "fe80::1%eth0, fe80::1",
    "[fe80::1%25eth0], fe80::1",
    "::, ::",
    "1::, 1::",
    "1:0:0:2:0:0:0:3, 1:0:0:2::3",
    "1:0:0:2:0:0:3:4, 1::2:0:0:3:4",
    "1:2:3:4:5:6:7::, 1:2:3:4:5:6:7:0",
    "64:ff9b::192.0.2.7, 64:ff9b::c000:207"
  })
  void everySpellingOfAnAddressHasOneText(String entry, String canonical) {
    String line = "x," + entry + ",y";
    assertThat(IpAddress.tryParse(line, 2, line.length() - 2)).hasToString(canonical);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "", "localhost", "unknown", "1.2.3", "1.2.3.4.5", "1.2.3.256", "01.2.3.4", "1..2.3", ":",
        "1.2.3.4:x", ":1", "1:", ":::", "1:::2", "1::2::3", "1::2:", "12345::", "1:2:3:4:5:6:7",
        "1:2:3:4:5:6:7:8:9", "1:2:3:4:5:6:7:8::", "[::1", "[::1]x", "::1.2.3.4:5", "::g"
      })
  void junkIsNoAddress(String text) {
    assertThat(IpAddress.tryParse(text, 0, text.length())).isNull();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> IpAddress.parse(text))
        .withMessageContaining("is not an IP address");
  }

  @Test
  void parsingAgreesWithTheJdkAndUndoesPrinting() throws UnknownHostException {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      ByteBuffer bytes = ByteBuffer.allocate(random.nextBoolean() ? 4 : 16);
      while (bytes.hasRemaining()) {
        bytes.putShort(random.nextBoolean() ? 0 : (short) random.nextInt());
      }
      InetAddress jdk = InetAddress.getByAddress(bytes.array());
      IpAddress address = IpAddress.of(jdk);
      assertThat(IpAddress.parse(jdk.getHostAddress())).isEqualTo(address);
      assertThat(IpAddress.parse(address.toString())).isEqualTo(address);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "10.1.2.3, true", "127.0.0.1, true", "172.31.0.1, true", "172.32.0.1, false",
    "192.168.0.1, true", "100.64.0.1, true", "100.128.0.1, false", "::1, true",
    "fd00::1, true", "fe80::1, true", "2001:db8::1, false", "203.0.113.1, false"
  })
  void privateRangesAreKnown(String address, boolean isPrivate) {
    assertThat(IpAddress.parse(address).isPrivate()).isEqualTo(isPrivate);
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.0/24, 10.0.0.255, true",
    "10.0.0.0/24, 10.0.1.0, false",
    "10.0.0.9/24, 10.0.0.1, true",
    "10.0.0.9, 10.0.0.9, true",
    "10.0.0.9, 10.0.0.8, false",
    "0.0.0.0/0, 203.0.113.1, true",
    "0.0.0.0/0, 2001:db8::1, false",
    "::/0, 2001:db8::1, true",
    "::/0, 203.0.113.1, false",
    "::ffff:10.0.0.0/104, 10.2.3.4, true",
    "2001:db8::/64, 2001:db8::ffff:0:0:1, true",
    "2001:db8::/65, 2001:db8::8000:0:0:0, false"
  })
  void aNetworkHoldsTheAddressesOfItsPrefixAndFamily(String network, String address, boolean in) {
    assertThat(IpNetwork.parse(network).contains(IpAddress.parse(address))).isEqualTo(in);
    assertThat(IpNetwork.parse(IpNetwork.parse(network).toString()))
        .isEqualTo(IpNetwork.parse(network));
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.0/33, from 0 to 32",
    "10.0.0.0/, from 0 to 32",
    "::/129, from 0 to 128",
    "::ffff:10.0.0.0/8, would hold no IPv4 address",
    "proxy.example/8, is not an IP address or a network"
  })
  void aBadNetworkNamesItsFault(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> IpNetwork.parse(text))
        .withMessageContaining(cause);
  }
}

package dev.weir.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IpSetTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 10, 3000})
  void itAgreesWithAListOfNetworks(int size) {
    Random random = new Random(size);
    List<IpNetwork> networks = new ArrayList<>();
    List<IpAddress> probes = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      IpAddress base = address(random);
      IpNetwork network =
          IpNetwork.parse(
              base + "/" + (base.isV4() ? 32 - random.nextInt(22) : 128 - random.nextInt(100)));
      networks.add(network);
      for (IpAddress edge : List.of(network.base(), network.last())) {
        for (int step = -1; step <= 1; step++) {
          probes.add(new IpAddress(edge.high(), edge.low() + step));
        }
      }
    }
    Stream.generate(() -> address(random)).limit(2000).forEach(probes::add);
    IpSet set = IpSet.of(networks);

    assertThat(probes)
        .allMatch(address -> set.contains(address) == IpNetwork.anyContains(networks, address));
  }

  @Test
  void eachFamilyHasItsOwnEverything() {
    IpSet v4 = IpSet.of(List.of(IpNetwork.parse("0.0.0.0/0")));
    IpSet v6 = IpSet.of(List.of(IpNetwork.parse("::/0")));

    assertThat(Stream.of("0.0.0.0", "255.255.255.255", "::ffff:1.2.3.4").map(IpAddress::parse))
        .allMatch(v4::contains)
        .noneMatch(v6::contains);
    assertThat(Stream.of("::1", "ffff::1").map(IpAddress::parse))
        .allMatch(v6::contains)
        .noneMatch(v4::contains);
  }

  private static IpAddress address(Random random) {
    return random.nextBoolean()
        ? new IpAddress(0, 0xffffL << 32 | Integer.toUnsignedLong(random.nextInt() & 0x83ffffff))
        : new IpAddress(random.nextLong() & 0x80000003ffffffffL | 1L << 61, random.nextLong());
  }
}

package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.policy.TrustedProxies;
import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import dev.weir.route.ClientAddressResolver;
import dev.weir.route.ResolvedClientOrigin;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;

/** Addresses, networks and {@code X-Forwarded-For}. */
final class AddressProperties {
  private static final ResolvedClientOrigin CALLER =
      new ResolvedClientOrigin(IpAddress.parse("192.0.2.7"), false);
  private static final List<ClientAddressResolver> BEHIND_TWO_PROXIES =
      List.of(
          new ClientAddressResolver(new TrustedProxies(List.of(IpNetwork.parse("10.0.0.0/8")), 0)),
          new ClientAddressResolver(new TrustedProxies(List.of(), 2)));

  private AddressProperties() {}

  static void check(String input) {
    for (ClientAddressResolver trusted : BEHIND_TWO_PROXIES) {
      String added = "192.0.2.7, 10.0.0.2";
      requireSame(
          trusted.origin(Inputs.request("/", input + ", " + added)),
          CALLER,
          "a forged prefix leaves the client as it is");
      requireSame(
          trusted.origin(Inputs.request("/", input, added)),
          CALLER,
          "a forged line leaves the client as it is");
      requireSame(
          trusted.origin(Inputs.request("/", input.split(",", -1))),
          trusted.origin(Inputs.request("/", input)),
          "several lines are one list");
    }
    IpAddress address = IpAddress.tryParse(input, 0, input.length());
    if (address != null) {
      requireSame(IpAddress.parse(address.toString()), address, "an address reads back");
      requireSame(byNetty(address.toString()), address, "Netty reads what Weir writes");
      if (input.matches("[0-9a-fA-F:]+|[0-9.]+")) {
        requireSame(address, byNetty(input), "Netty reads the same address");
      }
    }
    checkNetwork(input);
  }

  private static void checkNetwork(String input) {
    IpNetwork network;
    try {
      network = IpNetwork.parse(input);
    } catch (IllegalArgumentException e) {
      require(e.getMessage().contains("'" + input + "'"), "the error quotes the text", e);
      return;
    }
    requireSame(IpNetwork.parse(network.toString()), network, "a network reads back");
    IpAddress written = IpAddress.parse(input.split("/")[0]);
    require(network.contains(written), "a network holds the address it was written with", network);
  }

  /** Netty's parser asks no name server. */
  private static IpAddress byNetty(String text) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(text);
    return address == null ? null : IpAddress.of(address);
  }
}

package dev.weir.gateway.kit;

import io.netty.channel.epoll.Epoll;
import java.util.List;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each test on every transport that this machine allows. */
@ParameterizedClass
@MethodSource("transports")
public abstract class TransportFixture extends GatewayFixture {
  @Parameter String transport;

  static List<String> transports() {
    return Epoll.isAvailable() ? List.of("auto", "epoll", "nio") : List.of("nio");
  }

  @Override
  protected String transport() {
    return transport;
  }
}

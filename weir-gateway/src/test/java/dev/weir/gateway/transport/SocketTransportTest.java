package dev.weir.gateway.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weir.gateway.kit.Log;
import dev.weir.policy.ServerSettings.Transport;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SocketTransportTest {
  @Test
  void theNettyThatIsShippedHasEveryPrivateFieldThatWeirUses() {
    assertThatCode(() -> new UringInternals(Class::getDeclaredField)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"bufferRing", "delayedClose", "opcode"})
  void aFieldThatIsMissingOrOfAnotherTypeIsFoundAtStart(String changed) {
    for (var netty : List.of(without(changed), retyped(changed))) {
      assertThatThrownBy(() -> new UringInternals(netty)).isInstanceOf(NoSuchFieldException.class);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"AUTO", "IO_URING"})
  void epollThenTakesThePlaceOfIoUringWithOneLine(Transport wanted) throws IOException {
    assumeTrue(
        SocketTransport.choose(Transport.AUTO, 1).transport() == Transport.IO_URING,
        "this machine does not allow io_uring");
    try (Log log = new Log()) {
      assertThat(SocketTransport.choose(wanted, 1, without("delayedClose")).transport())
          .isEqualTo(Transport.EPOLL);
      assertThat(log.lines(""))
          .singleElement()
          .asString()
          .contains("Using epoll instead of io_uring", "delayedClose");
    }
  }

  private static UringInternals.FieldFinder without(String changed) {
    return (owner, name) -> owner.getDeclaredField(name.equals(changed) ? name + "2" : name);
  }

  private static UringInternals.FieldFinder retyped(String changed) {
    return (owner, name) ->
        name.equals(changed)
            ? Integer.class.getDeclaredField("value")
            : owner.getDeclaredField(name);
  }
}

package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weir.engine.admission.Ticket;
import dev.weir.request.RequestView;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SplitsTest {
  private static final int CLIENTS = 10_000;

  private static Door door(String weights) {
    return new Door(
        Door.Answers.AT_ONCE,
        """
        clients: { from: [api_key:X-Key, header:X-User], known: { acme: { api_keys: [k1] } } }
        upstreams:
          a: { servers: 'http://a:1' }
          b: { servers: 'http://b:1' }
          c: { servers: 'http://c:1' }
        routes: { api: { to: { %s } } }
        """
            .formatted(weights));
  }

  private static String side(Door door, RequestView request) {
    Ticket ticket = door.send(request).ticket;
    return ticket.route().route().to().get(ticket.context().splitIndex()).upstream();
  }

  private static List<String> sides(String weights) {
    Door door = door(weights);
    return IntStream.range(0, CLIENTS)
        .mapToObj(i -> side(door, get("/").from("10.0." + i / 256 + "." + i % 256)))
        .toList();
  }

  @Test
  void clientsAreSharedByWeight() {
    List<String> sides = sides("a: 95, b: 5, c: 0");
    assertThat(Collections.frequency(sides, "b")).isCloseTo(500, within(70));
    assertThat(sides).doesNotContain("c");
  }

  @Test
  void raisingAWeightMovesClientsOnlyTowardsItsSide() {
    List<String> before = sides("a: 50, b: 10, c: 40");
    List<String> after = sides("c: 40, b: 60, a: 50");
    assertThat(IntStream.range(0, CLIENTS).filter(i -> !before.get(i).equals(after.get(i))))
        .hasSizeBetween(2800, 3200)
        .allMatch(i -> after.get(i).equals("b"));
  }

  @Test
  void aClientKeepsItsSideAtAnyAddressAndAnAddressWithinItsIpv6Network() {
    Door door = door("a: 1, b: 1");
    assertThat(
            IntStream.range(1, 50)
                .mapToObj(i -> side(door, get("/", "x-user:ann").from("10.0.0." + i)))
                .distinct())
        .hasSize(1);
    assertThat(
            IntStream.range(1, 50)
                .mapToObj(i -> side(door, get("/").from("2001:db8::" + i)))
                .distinct())
        .hasSize(1);
  }

  /** Nodes of two versions serve together during an upgrade, so this may never change. */
  @Test
  void theSidesAreTheSameInEveryProcess() {
    Door door = door("a: 1, b: 1");
    List<String> ofClients =
        IntStream.range(0, 16).mapToObj(i -> side(door, get("/", "x-user:u" + i))).toList();
    assertThat(
            String.join("", ofClients) + " " + String.join("", sides("a: 1, b: 1").subList(0, 16)))
        .isEqualTo("baaaabaaabaababa aaaaababbbbbabbb");
  }

  @Test
  void aClientsNameIsNeverWhatItSent() {
    Door door = door("a: 1");
    assertThat(door.send(get("/", "x-key:k1")).ticket.context().clientName()).isEqualTo("acme");
    assertThat(door.send(get("/", "x-key:k2")).ticket.context().clientName()).isNull();
    assertThat(door.send(get("/", "x-user:hunter2")).ticket.context().clientName())
        .doesNotContain("hunter2");
  }
}

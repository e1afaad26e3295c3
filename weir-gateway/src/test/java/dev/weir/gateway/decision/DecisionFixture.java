package dev.weir.gateway.decision;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A gateway that has a decision service. */
abstract class DecisionFixture extends GatewayFixture {
  static final String SERVICE = "decision_service: { listen: 127.0.0.1:0 }\n";
  static final String CALLER = "X-Forwarded-For: 192.0.2.1";

  int servicePort() {
    return gateway.decisionAddress().port();
  }

  static String question(String path, String line, String... fields) {
    String[] parts = line.split(" ");
    Stream<String> told =
        Stream.of("X-Forwarded-Method: " + parts[0], "X-Forwarded-Uri: " + parts[1]);
    return Wire.request(
        "GET " + path, Stream.concat(told, Stream.of(fields)).toArray(String[]::new));
  }

  Message checkAt(String path, String line, String... fields) {
    try (Wire wire = Wire.to(servicePort())) {
      return wire.send(question(path, line, fields)).read();
    }
  }

  Message check(String line, String... fields) {
    return checkAt("/check", line, fields);
  }

  List<Integer> checks(int times, String line, String... fields) {
    return IntStream.range(0, times).mapToObj(i -> check(line, fields).status()).toList();
  }
}

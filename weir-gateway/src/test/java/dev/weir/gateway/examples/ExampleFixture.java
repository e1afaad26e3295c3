package dev.weir.gateway.examples;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.loader.PolicyLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Runs a file of {@code examples/} as it is, with its addresses from the environment. */
abstract class ExampleFixture extends GatewayFixture {
  void run(String name, Map<String, String> upstreams) throws Exception {
    Map<String, String> env = new HashMap<>(upstreams);
    env.put("LISTEN", "127.0.0.1:0");
    env.put("ADMIN_LISTEN", "127.0.0.1:0");
    String text = Files.readString(Path.of("../examples", name));
    gateway = closing(Gateway.start(PolicyLoader.load(text, name, env::get).policy(), clock));
  }

  boolean isOpen(String route) {
    return metric("weir_breaker_state", "route=" + route) == 2;
  }
}

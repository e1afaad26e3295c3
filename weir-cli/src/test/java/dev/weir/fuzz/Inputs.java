package dev.weir.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.explain.CommandLineRequest;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** The forms in which the parsers take their input. */
final class Inputs {
  private Inputs() {}

  static byte[] bytes(String input) {
    return input.getBytes(ISO_8859_1);
  }

  static InputStream stream(String input) {
    return new ByteArrayInputStream(bytes(input));
  }

  static byte[] gzip(String input) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes(input));
    }
    return packed.toByteArray();
  }

  static RequestView request(String target, String... forwardedFor) {
    return new CommandLineRequest(
        "GET",
        target,
        Map.of("x-forwarded-for", List.of(forwardedFor)),
        IpAddress.parse("10.0.0.1"),
        false);
  }

  static Policy policy(String text) {
    try {
      return PolicyLoader.load(text, "weir.yaml", name -> null).policy();
    } catch (PolicyException e) {
      throw new AssertionError(e);
    }
  }
}

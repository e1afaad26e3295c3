package dev.weir.gateway.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** What is logged while this is open. */
public final class Log implements AutoCloseable {
  private final PrintStream before = System.err;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  public Log() {
    System.setErr(new PrintStream(bytes, true, UTF_8));
  }

  public List<String> lines(String holding) {
    return bytes.toString(UTF_8).lines().filter(line -> line.contains(holding)).toList();
  }

  @Override
  public void close() {
    System.setErr(before);
  }
}

package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;

/** What one {@code weir} command, run in this JVM, ended with and printed. */
record Run(int status, String out, String err) {
  static Run weir(String... args) {
    return weir(new byte[0], Map.of(), args);
  }

  static Run weir(byte[] in, Map<String, String> env, String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(in),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            env);
    int status = Main.run(terminal, args);
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}

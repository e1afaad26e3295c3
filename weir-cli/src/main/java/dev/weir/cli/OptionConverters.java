package dev.weir.cli;

import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Reads an option's value as a policy would read it. */
final class OptionConverters {
  private OptionConverters() {}

  /** A parser's {@link IllegalArgumentException} becomes a usage error that names the option. */
  static <T> T parse(CommandSpec command, String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command.commandLine(), option + ": " + e.getMessage(), e);
    }
  }
}

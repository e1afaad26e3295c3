package dev.weir.cli;

import dev.weir.log.LogException;
import dev.weir.log.LogField;
import dev.weir.log.MergedLogs;
import dev.weir.log.NginxLogFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that reads access logs, as a picocli mixin. */
final class LogOptions {
  /** The description of a command's {@code LOG...} parameter. */
  static final String LOGS = "Access logs, gzipped or not, in any order; - for standard input.";

  @Option(names = "--host", paramLabel = "NAME", description = "The host of lines that name none.")
  private @Nullable String host;

  @Option(
      names = "--log-format",
      paramLabel = "FORMAT",
      description = "An nginx log_format: the format itself, or the whole directive.")
  private @Nullable String format;

  /**
   * Opens the named logs for as long as {@code reader} runs, with a progress bar on a terminal.
   *
   * @param wanted the headers to keep; any others may be dropped
   * @throws BadInputException if one of them is missing, or is no log at all
   */
  <T> T read(
      Terminal terminal, List<String> names, Set<LogField> wanted, Function<MergedLogs, T> reader) {
    try (LogInputs inputs = new LogInputs(terminal)) {
      NginxLogFormat given = format == null ? null : NginxLogFormat.parse(format);
      return reader.apply(new MergedLogs(inputs.open(names), wanted, host, given));
    } catch (LogException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Fails a command, once it has printed its result, if {@link MergedLogs#damage} names any log.
   */
  static void requireWhole(List<String> damage) {
    if (!damage.isEmpty()) {
      throw new BadInputException(
          String.join("\n", damage) + "\nThe report covers only what could be read.");
    }
  }
}

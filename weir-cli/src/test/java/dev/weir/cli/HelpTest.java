package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
  private static final Pattern WORD = Pattern.compile("'[^']*'|\\S+");

  @TempDir Path temp;

  static Stream<String> commands() {
    return namesUnder(all());
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandShowsAnExampleOfItselfAndEveryExampleParses(String command) {
    List<String> examples =
        Run.weir(arguments(command + " --help"))
            .out()
            .lines()
            .dropWhile(line -> !line.startsWith("Example"))
            .skip(1)
            .takeWhile(line -> !line.isBlank())
            .toList();

    assertThat(examples).anyMatch(example -> example.startsWith("  " + command));
    for (String example : examples) {
      assertThat(example).as("an example on one line").startsWith("  weir ");
      assertThat(all().parseArgs(arguments(example)).hasSubcommand()).isTrue();
    }
  }

  @Test
  void helpKnowsTheOtherCommands() {
    assertThat(Run.weir("help", "replay").out()).startsWith("Usage: weir replay");
  }

  @Test
  void bashCompletesCommandsAndTheirOptions() throws Exception {
    assertThat(completed("weir rep")).containsExactly("replay");
    assertThat(completed("weir run --li")).containsExactlyInAnyOrder("--limit", "--listen");
    assertThat(completed("weir policy ro")).containsExactly("rollback");
  }

  private List<String> completed(String typed) throws Exception {
    Path script = Files.writeString(temp.resolve("completion"), Run.weir("completion").out());
    String tab =
        """
        . "$1"
        COMP_LINE=$2 COMP_WORDS=($2)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_weir
        printf '%s\\n' "${COMPREPLY[@]}"
        """;
    Process bash = new ProcessBuilder("bash", "-c", tab, "-", script.toString(), typed).start();
    return new String(bash.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
        .lines()
        .toList();
  }

  private static CommandLine all() {
    return Main.commandLine(new Terminal(System.in, System.out, System.err, Map.of()));
  }

  private static Stream<String> namesUnder(CommandLine command) {
    return Stream.concat(
        Stream.of(command.getCommandSpec().qualifiedName()),
        command.getSubcommands().values().stream().flatMap(HelpTest::namesUnder));
  }

  /** What a shell would pass: the words after the first, up to any redirection. */
  private static String[] arguments(String line) {
    return WORD.matcher(line)
        .results()
        .map(word -> word.group().replace("'", ""))
        .skip(1)
        .takeWhile(word -> !word.equals(">"))
        .toArray(String[]::new);
  }
}

package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void helpAndVersionGoToStandardOutput() {
    assertThat(Run.weir("--help").out()).startsWith("Usage: weir").contains("explain");
    assertThat(Run.weir("explain", "--help").out()).startsWith("Usage: weir explain");
    assertThat(Run.weir("--version")).matches(run -> run.status() == 0 && run.err().isEmpty());
  }

  @Test
  void noCommandIsBadUsage() {
    Run run = Run.weir();
    assertThat(run).matches(r -> r.status() == 2 && r.out().isEmpty());
    assertThat(run.err()).startsWith("Usage: weir");
  }

  @Test
  void aMistypedCommandGetsASuggestion() {
    Run run = Run.weir("explian");
    assertThat(run).matches(r -> r.status() == 2 && r.out().isEmpty());
    assertThat(run.err()).contains("Did you mean: weir explain");
  }

  @Test
  void badInputIsOneMessageWithNoStackTrace() {
    Run run = Run.weir("explain", "absent.yaml", "GET", "/");
    assertThat(run).matches(r -> r.status() == 1 && r.out().isEmpty());
    assertThat(run.err()).startsWith("absent.yaml").hasLineCount(1);
  }
}
